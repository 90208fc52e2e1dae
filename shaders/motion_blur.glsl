/* Motion blur by a reconstruction filter, with the TileMax and NeighborMax passes of McGuire et
 * al., "A Reconstruction Filter for Plausible Motion Blur" (2012). A pixel is averaged along its
 * own path, and then covered by what passes in front of it.
 *
 * A path is a circular arc, from time -1 to 1 while the shutter is open. XY is its tangent at 0, as
 * long as half of it, in square units. W is the angle by which that half turns. Z is a depth. */

#include "lib/sides.glsl"
#include "lib/noise.glsl"

#define MOTION_TILE 16
#define MOTION_STRAIGHT 0.01

/* How far a point has come at `time`. */
vec2 motion_offset(vec4 path, float time)
{
  if (abs(path.w) < MOTION_STRAIGHT) {
    return time * path.xy;
  }
  float angle = time * path.w;
  return (sin(angle) * path.xy + (1.0 - cos(angle)) * vec2(-path.y, path.x)) / path.w;
}

/* When it comes nearest to `offset`, on a path without ends. */
float motion_time(vec4 path, vec2 offset)
{
  vec2 own = vec2(dot(offset, path.xy), path.x * offset.y - path.y * offset.x);
  own /= max(dot(path.xy, path.xy), 1e-6);
  return abs(path.w) < MOTION_STRAIGHT ? own.x : safe_atan(own.x * path.w, 1.0 - own.y * path.w) / path.w;
}

/* From the path's nearest point to `offset`. */
vec2 motion_miss(vec4 path, vec2 offset)
{
  return offset - motion_offset(path, clamp(motion_time(path, offset), -1.0, 1.0));
}

vec4 motion_at(sampler2D paths, vec2 place) { return fetch_clamped(paths, ivec2(floor(place))); }

/* Each pixel's path. A pixel on a silhouette holds some of the foreground's color, so it moves with
 * the foreground. A path ends after one turn, or at a distance of `reach`. */
vec4 motion_paths(vec2 pixel, sampler2D velocity, sampler2D depth, sampler2D marks, float shutter,
                  float reach)
{
  DepthSpan span = depth_span(depth, marks, ivec2(pixel));
  ivec2 at = span.is_broken ? span.nearest_at : ivec2(pixel);
  vec3 path = 0.5 * shutter * clamp(drop_non_finite(texelFetch(velocity, surface_pixel(marks, at), 0)).xyz, -1e9, 1e9);
  path.xy = to_square(path.xy);
  float turn = max(abs(path.z), 1e-9);
  float fit = reach / max(length(path.xy), 1e-6);
  float sine = fit * turn;
  path *= min(sine < 0.1 ? fit : (sine < 1.0 ? asin(sine) : PI) / turn, 1.0);
  return vec4(path.xy, span.is_broken ? span.nearest : span.own, path.z);
}

vec4 motion_longer(vec4 a, vec4 b) { return dot(a.xy, a.xy) > dot(b.xy, b.xy) ? a : b; }

vec4 motion_tile_max(vec2 pixel, sampler2D paths, ivec2 axis)
{
  ivec2 first = ivec2(pixel) * (1 + (MOTION_TILE - 1) * axis);
  vec4 longest = vec4(0.0);
  for (int i = 0; i < MOTION_TILE; i++) {
    longest = motion_longer(fetch_clamped(paths, first + i * axis), longest);
  }
  return vec4(longest.xy, 0.0, longest.w);
}

/* The longest path that crosses a tile; or the longest that runs another way than the one `taken`. */
/* @taps 4 * span * span + 4 * span + 2 */
vec4 motion_neighbor_max(vec2 pixel, sampler2D tiles, vec4 taken, bool is_second, int span)
{
  vec4 longest = vec4(0.0);
  for (int y = -span; y <= span; y++) {
    for (int x = -span; x <= span; x++) {
      vec4 path = fetch_clamped(tiles, ivec2(pixel) + ivec2(x, y));
      vec2 offset = -to_square(vec2(x, y)) * float(MOTION_TILE);
      float slack = length(to_square(vec2(float(MOTION_TILE) + 0.1)));
      float half_length = length(path.xy);
      bool is_taken = is_second && abs(dot(path.xy, taken.xy)) >= 0.85 * half_length * length(taken.xy);
      if (!is_taken && half_length > length(longest.xy) && half_length + slack > length(offset)) {
        longest = length(motion_miss(path, offset)) < slack ? path : longest;
      }
    }
  }
  return longest;
}

/* 1 if `other` is nearer than `own` and moves otherwise, so that one slides over the other. */
float motion_slides_over(vec4 other, vec4 own)
{
  float apart = min(distance(other.xy, own.xy), distance(other.xy, -own.xy));
  float scale = max(length(other.xy), length(own.xy)) + 0.5;
  return other.z < own.z ? smoothstep(0.2, 0.4, apart / scale) : 0.0;
}

/* Samples along a path: an even number, a pixel apart while `samples` allows it. */
int motion_count(vec2 path, int samples) { return min(2 * int(ceil(length(path))), samples); }

/* From -1 to 1. Samples more than a pixel apart are jittered, which trades ghosts for grain. */
float motion_place(int i, int count, vec2 path, float jitter)
{
  float gap = 2.0 * length(path) / float(count);
  return 2.0 * (float(i) + 0.5 + jitter * clamp(gap - 1.0, 0.0, 1.0)) / float(count) - 1.0;
}

/* Returns 1 if the paths nearby show that the surface spins, and else -1. What passes a pixel came
 * along the pixel's own path if the object spins, and along that path turned by 180° if it slides. */
float motion_spin(vec2 pixel, sampler2D paths, vec4 own)
{
  float fit = 0.0;
  for (int i = 0; i < (abs(own.w) < MOTION_STRAIGHT ? 0 : 2); i++) {
    float time = (float(i) - 0.5) * min(1.0 / abs(own.w), 2.0);
    vec2 found = motion_at(paths, pixel + to_pixels(motion_offset(own, time))).xy;
    vec2 turned = cos(time * own.w) * own.xy + sin(time * own.w) * vec2(-own.y, own.x);
    fit += distance(found, own.xy) - distance(found, turned);
  }
  return fit > 0.0 ? 1.0 : -1.0;
}

/* The mean along the pixel's own path, less what other things hide of it. */
vec4 motion_along(vec2 pixel, vec2 texel, sampler2D source, sampler2D paths, vec4 own, int samples,
                  float jitter)
{
  float total = 1e-6;
  vec4 sum = total * texelFetch(source, ivec2(pixel), 0);
  float spin = motion_spin(pixel, paths, own);
  int count = motion_count(own.xy, samples);
  for (int i = 0; i < count; i++) {
    vec2 place = pixel + spin * to_pixels(motion_offset(own, motion_place(i, count, own.xy, jitter)));
    float weight = 1.0 - motion_slides_over(motion_at(paths, place), own);
    sum += weight * tap(source, place * texel);
    total += weight;
  }
  return sum / total;
}

/* Lays over `color` what passes in front of the pixel along `path`, for as long as it does. What a
 * sample finds moves a little differently, so the sample is corrected twice, and dropped if it
 * still misses. */
vec4 motion_cover(vec4 color, vec2 pixel, sampler2D source, sampler2D paths, vec4 own, vec4 path,
                  vec2 other_path, int samples, float jitter)
{
  float reach = length(path.xy);
  int count = reach > 0.5 ? motion_count(path.xy, samples) : 0;
  vec4 sum = vec4(0.0);
  float cover = 0.0;
  for (int i = 0; i < count; i++) {
    vec2 offset = motion_offset(path, motion_place(i, count, path.xy, jitter));
    vec4 other = motion_at(paths, pixel - to_pixels(offset));
    float its_reach = abs(dot(other.xy, path.xy)) / reach;
    bool is_for_this_path = its_reach * length(other_path) >= abs(dot(other.xy, other_path));
    if (is_for_this_path && motion_slides_over(other, own) > 0.0) {
      float time = motion_time(other, offset);
      vec2 miss = offset - motion_offset(other, time);
      for (int attempt = 0; attempt < 2 && dot(miss, miss) > 0.25; attempt++) {
        offset -= miss;
        other = motion_at(paths, pixel - to_pixels(offset));
        time = motion_time(other, offset);
        miss = offset - motion_offset(other, time);
      }
      float weight = clamp((1.0 - abs(time)) * length(other.xy) + 0.5, 0.0, 1.0) * min(its_reach, 1.0);
      weight *= motion_slides_over(other, own) * clamp(2.0 - 2.0 * length(miss), 0.0, 1.0);
      weight *= reach / (float(count) * max(its_reach, 1.0));
      sum += weight * fetch_clamped(source, ivec2(floor(pixel - to_pixels(offset))));
      cover += weight;
    }
  }
  return sum / max(cover, 1.0) + color * max(1.0 - cover, 0.0);
}

/* @taps 9 * samples + 150 */
vec4 motion_blur(vec2 pixel, vec2 texel, sampler2D source, sampler2D depth, sampler2D marks,
                 sampler2D depth_layers, const bool has_layers,
                 sampler2D paths, sampler2D first, sampler2D second, int samples)
{
  ivec2 at = ivec2(pixel);
  vec4 own = texelFetch(paths, at, 0);
  vec4 longest = texelFetch(first, at / MOTION_TILE, 0);
  vec4 color = texelFetch(source, at, 0);
  if (length(longest.xy) < 0.02) {
    return color;
  }
  /* On the silhouette of a still object, only the pixel's background part moves. */
  vec4 still = vec4(0.0);
  float moving_share = 1.0;
  vec4 moving = own;
  if (length(own.xy) < 0.5) {
    Sides sides = pixel_sides(source, depth, marks, depth_layers, has_layers, at);
    vec4 behind = fetch_clamped(paths, 2 * sides.back_at - sides.front_at);
    if (behind.z > own.z && length(behind.xy) > 1.0) {
      still = sides.front;
      moving_share = 1.0 - sides.share;
      moving = behind;
    }
  }
  float jitter = gradient_noise(frame_pixel(pixel * texel)) - 0.5;
  color = still + moving_share * motion_along(pixel, texel, source, paths, moving, samples, jitter);
  vec4 crossing = texelFetch(second, at / MOTION_TILE, 0);
  for (int i = 0; i < 2; i++) {
    vec2 other_path = i == 0 ? longest.xy : crossing.xy;
    color = motion_cover(color, pixel, source, paths, own, i == 0 ? crossing : longest, other_path, samples, jitter);
  }
  return color;
}
