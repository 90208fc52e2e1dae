/* Screen-space lens flare: the highlights are convolved with the aperture's shape once, and each
 * ghost is a copy of that image, scaled about the frame's center. The halo is a ring in place of
 * the aperture. */

#include "lib/aperture.glsl"
#include "lib/resample.glsl"

/* A light's ghosts fade out as it nears the border, so they do not pop when it leaves. */
vec4 flare_ghosts_fade(vec4 light, vec2 pixel, float factor)
{
  vec2 place = frame_uv(pixel * factor / buffer_size());
  vec2 inside = smoothstep(0.0, 0.12, min(place, 1.0 - place));
  return light * inside.x * inside.y;
}

/* The level that the soft limit judges: all the frame's light spread over one ghost, or the local
 * light if that is more. */
vec4 flare_ghosts_level(vec4 around, sampler2D sums, float area)
{
  return max(around, texelFetch(sums, ivec2(0), 0) / area);
}

/* The aperture's kernel, centered on the middle texel: the weight, and the offset in texels. */
vec4 flare_ghosts_kernel(
    vec2 pixel, vec2 texel, float radius, int blades, float rotation, float ratio, float rim)
{
  vec2 offset = to_square(pixel - 0.5 / texel) / min(pixel_aspect(), 1.0);
  offset *= max(vec2(ratio, 1.0 / ratio), 1.0);
  float reach = aperture_radius(offset, blades, rotation);
  float outward = min(reach / max(radius, 0.5), 1.0);
  float inside = clamp((radius - reach) / 1.5 + 0.5, 0.0, 1.0);
  return vec4(inside * mix(1.0, 0.04 + pow(outward, 6.0), sqrt(rim)), offset, 1.0);
}

/* Convolves with the aperture. For off-axis light the barrel is a shifted circle that cuts it off. */
/* @taps 8 * radius * radius + 16 * radius + 8 */
vec4 flare_ghosts_aperture(vec2 pixel, vec2 texel, vec4 around, sampler2D source, sampler2D table,
                           vec2 table_size, float radius, float factor, float barrel)
{
  if (max3(around.rgb) <= 0.0) {
    return vec4(0.0, 0.0, 0.0, 1.0);
  }
  vec2 slant = (frame_uv(pixel * factor / buffer_size()) - 0.5) * frame_extent();
  vec2 opening = 5.5 * barrel * radius * slant / length(frame_extent());
  int reach = int(ceil(radius - 0.25)), middle = int(table_size.x) / 2;
  vec4 sum = vec4(0.0);
  for (int y = -reach; y <= reach; y++) {
    for (int x = -reach; x <= reach; x++) {
      vec4 entry = texelFetch(table, ivec2(x, y) + middle, 0);
      float open = clamp(1.4 * radius + 0.5 - distance(entry.yz, opening), 0.0, 1.0);
      sum += entry.x * vec4(open * tap(source, (pixel - vec2(float(x), float(y))) * texel).rgb, 1.0);
    }
  }
  return sum / sum.a;
}

/* Convolves with three rings of taps, red outermost. Outside the image there is no light. */
vec4 flare_ghosts_rings(vec2 uv, vec2 texel, sampler2D source, vec2 radii)
{
  vec3 sum = vec3(0.0);
  for (int i = 0; i < 96; i++) {
    float angle = float(i) * TAU / 96.0;
    vec2 offset = vec2(cos(angle), sin(angle)) * radii * texel;
    for (int channel = 0; channel < 3; channel++) {
      vec2 place = uv + offset * (1.06 - 0.06 * float(channel));
      vec2 inside = clamp((0.5 - abs(place - 0.5)) / texel + 0.5, 0.0, 1.0);
      sum[channel] += inside.x * inside.y * tap(source, place)[channel];
    }
  }
  return vec4(sum / 96.0, 1.0);
}

/* Adds the halo, which lies opposite its light as a ghost does, and is brightest on its far side. */
vec4 flare_ghosts_add_halo(vec4 ghosts, vec2 pixel, float factor, sampler2D rings, vec2 rings_texel,
                           vec2 rings_factor, float halo)
{
  vec2 from_center = frame_uv(pixel * factor / buffer_size()) - 0.5;
  vec2 position = buffer_uv(0.5 - from_center / 1.2) * buffer_size() / rings_factor;
  float outward = smoothstep(0.05, 0.35, length(from_center * normalize(frame_extent())));
  return vec4(ghosts.rgb + 4.5 * halo * outward * tap_cubic(rings, rings_texel, position).rgb, 1.0);
}

vec3 flare_ghosts_tap(sampler2D shapes, vec2 to_shapes, vec2 from_center)
{
  vec2 inside = clamp((0.5 - abs(from_center)) * 25.0, 0.0, 1.0);
  return tap(shapes, buffer_uv(0.5 + from_center) * to_shapes).rgb * inside.x * inside.y;
}

vec4 flare_ghosts_gather(
    vec2 pixel, float factor, sampler2D shapes, vec2 shapes_texel, float shapes_factor, int count,
    float spread, float coating, float dispersion)
{
  /* Each ghost's color, and its scale: a negative one lies across the center from its light. */
  vec4 ghosts[8];
  ghosts[0] = vec4(0.15, 0.75, 1.00, -0.95);
  ghosts[1] = vec4(0.90, 0.40, 0.08, -0.48);
  ghosts[2] = vec4(0.15, 0.60, 0.25, 0.42);
  ghosts[3] = vec4(0.55, 0.30, 1.30, -1.55);
  ghosts[4] = vec4(0.08, 0.16, 0.40, -0.22);
  ghosts[5] = vec4(1.00, 0.50, 0.25, 1.60);
  ghosts[6] = vec4(0.50, 0.12, 0.35, -0.68);
  ghosts[7] = vec4(0.45, 1.20, 0.90, -2.30);

  vec2 from_center = frame_uv(pixel * factor / buffer_size()) - 0.5;
  vec2 to_shapes = buffer_size() / shapes_factor * shapes_texel;
  float fringe = 0.04 * dispersion;
  vec3 sum = vec3(0.0);
  for (int i = 0; i < count; i++) {
    float scale = ghosts[i].w * spread;
    vec2 seen = from_center / scale;
    vec3 red = flare_ghosts_tap(shapes, to_shapes, seen * (1.0 - fringe));
    vec3 blue = flare_ghosts_tap(shapes, to_shapes, seen * (1.0 + fringe));
    vec3 color = mix(vec3(luma(ghosts[i].rgb)), ghosts[i].rgb, coating);
    /* A larger ghost is fainter. By its area, the smallest would burn out. */
    sum += color * mix(red, blue, vec3(0.0, 0.5, 1.0)) * inversesqrt(abs(scale));
  }
  return vec4(sum, 1.0);
}
