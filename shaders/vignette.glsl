/* Vignette: multiplies toward a color by a smoothstep of the superelliptical distance from the
 * center. */

/* The distance from the center. From the frame's middle, `p` is 1 at the sides, and this at the
 * corners. */
float vignette_distance(vec2 p, bool is_oval, float power)
{
  if (is_oval) {
    return sqrt(0.5 * dot(p, p));
  }
  vec2 raised = pow(clamp(abs(p), 1e-4, 1e3), vec2(power));
  return pow(0.5 * (raised.x + raised.y), 1.0 / power);
}

vec4 vignette(
    vec4 picture, vec2 uv, vec2 middle, vec2 scale, bool is_oval, float power, float intensity,
    float size, float softness, float least_fade, vec3 color)
{
  float away = vignette_distance((uv - middle) * scale, is_oval, power);
  float weight = smoothstep(size - max(size * softness, least_fade), size, away);
  return vec4(picture.rgb * mix(vec3(1.0), color, intensity * weight), picture.a);
}
