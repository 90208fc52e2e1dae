/* Bloom: light above a soft-knee threshold is blurred by the mip pyramid of lib/bloom_pyramid.glsl,
 * and added. Scatter also subtracts it from its source, which conserves energy. */

vec4 bloom_preview(vec4 glow, float intensity, vec3 tint, float most)
{
  return vec4(glow.rgb * min(intensity * tint, most), 1.0);
}
