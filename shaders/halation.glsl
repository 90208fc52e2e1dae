/* Film halation: a blur of the highlights, tinted red, is added on the dark side of bright edges. */

/* The rim has one color, so only the luminance is spread. */
float halation_light(vec4 light) { return luma(light.rgb); }

/* A broad light's own share is left out, so that a bright sky does not turn pink. A small light
 * keeps its share, so that its rim does not flicker as it crosses pixels. */
vec4 halation(vec4 color, float light, float spread, float intensity, vec3 tint)
{
  float hidden = min(light, spread) * smoothstep(0.1, 0.5, spread / max(light, 1e-9));
  return add_light(color, intensity * tint * (spread - hidden));
}
