/* Film halation: a blur of the highlights, tinted red, is added on the dark side of bright edges. */

/* A broad light's own share is left out, so that a bright sky does not turn pink. A small light
 * keeps its share, so that its rim does not flicker as it crosses pixels. */
vec4 halation(vec4 color, vec4 light, vec4 spread, float intensity, vec3 tint)
{
  float own = luma(light.rgb), received = luma(spread.rgb);
  float hidden = min(own, received) * smoothstep(0.1, 0.5, received / max(own, 1e-9));
  return add_light(color, intensity * tint * (received - hidden));
}
