/* Vignette: multiplies toward a color by a smoothstep of the superelliptical distance from the
 * center. */

/* The distance from `center`. From the frame's middle, it is 1 at the corners. */
float vignette_distance(vec2 uv, vec2 center, float roundness)
{
  vec2 circle = sqrt(2.0) * normalize(frame_extent());
  vec2 p = 2.0 * abs(frame_uv(uv) - center) * mix(vec2(1.0), circle, max(roundness, 0.0));
  float away = sqrt(0.5 * dot(p, p));
  if (roundness < 0.0) {
    float power = 2.0 - 6.0 * roundness;
    vec2 raised = pow(clamp(p, 1e-4, 1e3), vec2(power));
    away = pow(0.5 * (raised.x + raised.y), 1.0 / power);
  }
  return away;
}

vec4 vignette(
    vec4 picture, vec2 uv, float intensity, float size, float softness, float roundness,
    vec2 center, vec3 color)
{
  float fade = max(size * softness, 2.0 / frame_size().y);
  float weight = smoothstep(size - fade, size, vignette_distance(uv, center, roundness));
  return vec4(picture.rgb * mix(vec3(1.0), color, intensity * weight), picture.a);
}
