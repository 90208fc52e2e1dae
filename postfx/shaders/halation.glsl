/* Only what a pixel gets beyond its own light shows, so that a bright sky does not turn pink. */
vec4 halation(vec4 color, vec4 light, vec4 spread, float intensity, vec3 tint)
{
  return add_light(color, intensity * tint * max(luma(spread.rgb - light.rgb), 0.0));
}
