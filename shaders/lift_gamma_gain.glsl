/* Lift, gamma, gain on sRGB values: (gain (c + (lift - 1)(1 - c)))^(1 / gamma). */

/* Lift and gamma stop at white. Continued above it, they would tint lamps the opposite way. */
vec3 lift_gamma_gain(vec3 color, vec3 lift, vec3 gamma, vec3 gain)
{
  color = gain * (color + (lift - 1.0) * max(1.0 - color, 0.0));
  return pow(clamp(color, 0.0, 1.0), 1.0 / max(gamma, 0.01)) + max(color - 1.0, 0.0);
}
