/* Motion blur by a reconstruction filter, with the TileMax and NeighborMax passes of McGuire et
 * al., "A Reconstruction Filter for Plausible Motion Blur" (2012). A pixel is averaged along its
 * own path, and then covered by what passes in front of it.
 *
 * A path is a circular arc, from time -1 to 1 while the shutter is open. XY is its tangent at 0, as
 * long as half of it, in square units. W is the angle by which that half turns. */

#include "lib/sides.glsl"
#include "lib/noise.glsl"

#define MOTION_TILE 16
#define MOTION_STRAIGHT 0.01
#define MOTION_ALIKE 0.2 /* paths that differ by less than this share belong to one surface */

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

/* Each pixel's path and depth. A pixel on a silhouette holds some of the foreground's color, so it
 * moves with the foreground. A path ends after one turn, or at a distance of `reach`. */
vec4 motion_paths(vec2 pixel, sampler2D velocity, sampler2D depth, sampler2D marks, float shutter,
                  float reach, out float path_depth)
{
  DepthSpan span = depth_span(depth, marks, ivec2(pixel));
  ivec2 at = span.is_broken ? span.nearest_at : ivec2(pixel);
  vec3 path = 0.5 * shutter * clamp(drop_non_finite(texelFetch(velocity, surface_pixel(marks, at), 0)).xyz, -1e9, 1e9);
  path.xy = to_square(path.xy);
  float turn = max(abs(path.z), 1e-9);
  float fit = reach / max(length(path.xy), 1e-6);
  float sine = fit * turn;
  path *= min(sine < 0.1 ? fit : (sine < 1.0 ? asin(sine) : PI) / turn, 1.0);
  path_depth = span.is_broken ? span.nearest : span.own;
  return vec4(path.xy, 0.0, path.z);
}

vec4 motion_longer(vec4 a, vec4 b) { return dot(a.xy, a.xy) > dot(b.xy, b.xy) ? a : b; }

/* Bounds hold the least XY of some paths, and then the greatest. */
vec4 motion_union(vec4 a, vec4 b) { return vec4(min(a.xy, b.xy), max(a.zw, b.zw)); }

vec4 motion_tile_max(vec2 pixel, sampler2D paths, sampler2D bounds, const bool is_first, out vec4 all_bounds)
{
  vec4 longest = vec4(0.0);
  all_bounds = vec4(FAR, FAR, -FAR, -FAR);
  for (int y = 0; y < not_unrolled(4); y++) {
    for (int x = 0; x < 4; x++) {
      ivec2 at = 4 * ivec2(pixel) + ivec2(x, y);
      vec4 path = fetch_clamped(paths, at);
      longest = motion_longer(path, longest);
      all_bounds = motion_union(all_bounds, is_first ? path.xyxy : fetch_clamped(bounds, at));
    }
  }
  return longest;
}

/* How many tiles lie within `away`, along the axis that has more. */
int motion_tiles_within(float away) { return int(away / (min(pixel_aspect(), 1.0) * float(MOTION_TILE))); }

/* How far a path may miss a tile's middle, and still cross it. */
float motion_slack() { return length(to_square(vec2(float(MOTION_TILE) + 0.1))); }

/* The longest path that crosses a tile, and runs another way than `taken` unless that is zero. */
vec4 motion_crossing(sampler2D tiles, ivec2 tile, int span, vec2 taken)
{
  vec4 longest = vec4(0.0);
  float slack = motion_slack(), most = 0.0, limit = max(0.85 * length(taken), 1e-9);
  for (int y = -span; y <= span; y++) {
    for (int x = -span; x <= span; x++) {
      vec4 path = fetch_clamped(tiles, tile + ivec2(x, y));
      vec2 offset = -to_square(vec2(x, y)) * float(MOTION_TILE);
      float half_length = length(path.xy);
      if (half_length > most && abs(dot(path.xy, taken)) < limit * half_length &&
          half_length + slack > length(offset) && length(motion_miss(path, offset)) < slack)
      {
        longest = path;
        most = half_length;
      }
    }
  }
  return longest;
}

/* Whether all paths up to `span` tiles away are so alike that nothing slides over anything. */
bool motion_is_even(sampler2D bounds, ivec2 tile, int span)
{
  vec4 found = texelFetch(bounds, tile, 0);
  for (int y = -span; y <= span; y++) {
    for (int x = -span; x <= span; x++) {
      found = motion_union(found, fetch_clamped(bounds, tile + ivec2(x, y)));
    }
  }
  float shortest = length(max(max(found.xy, -found.zw), 0.0));
  return distance(found.xy, found.zw) <= MOTION_ALIKE * (shortest + 0.5);
}

/* The longest path that crosses a tile, with 1 in Z if the motion around it is even; and the longest
 * that runs another way. `blocks` of 4×4 tiles tell how far from here such a path can start. */
/* @taps 13 * span * span + 15 * span + 12 */
vec4 motion_neighbor_max(vec2 pixel, sampler2D tiles, sampler2D bounds, sampler2D blocks, int span, out vec4 second)
{
  ivec2 tile = ivec2(pixel), low = max(tile - span, ivec2(0)) / 4, high = (tile + span) / 4;
  vec4 longest = vec4(0.0);
  for (int y = low.y; y <= high.y; y++) {
    for (int x = low.x; x <= high.x; x++) {
      longest = motion_longer(fetch_clamped(blocks, ivec2(x, y)), longest);
    }
  }
  int near = min(motion_tiles_within(length(longest.xy) + motion_slack()), span);
  longest = motion_crossing(tiles, tile, near, vec2(0.0));
  int sampled = motion_tiles_within(length(longest.xy)) + 1;
  bool is_even = sampled <= span && motion_is_even(bounds, tile, min(sampled, span));
  second = motion_crossing(tiles, tile, is_even ? -1 : near, longest.xy);
  return vec4(longest.xy, float(is_even), longest.w);
}

/* 1 if the path `other`, at `place`, is nearer than `own` and moves otherwise, so that one slides
 * over the other. `own` is a path's XY, its length and its depth. */
float motion_slides_over(sampler2D depths, vec2 place, vec2 other, vec4 own)
{
  float square = dot(other, other), alike = MOTION_ALIKE * (own.z + 0.5);
  float apart = square + own.z * own.z - 2.0 * abs(dot(other, own.xy)); /* squared, either way along it */
  if (apart <= alike * alike || motion_at(depths, place).r >= own.w) {
    return 0.0;
  }
  return smoothstep(MOTION_ALIKE, 2.0 * MOTION_ALIKE, sqrt(apart) / (max(sqrt(square), own.z) + 0.5));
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

/* The mean along a path, less what hides the surface at `depth`. Where the motion is even, nothing does. */
vec4 motion_along(vec2 pixel, vec2 texel, sampler2D source, sampler2D paths, sampler2D depths, vec4 path,
                  float depth, bool is_even, int samples, float jitter)
{
  float total = 1e-6;
  vec4 sum = total * texelFetch(source, ivec2(pixel), 0), own = vec4(path.xy, length(path.xy), depth);
  vec2 spin = to_pixels(vec2(motion_spin(pixel, paths, path)));
  int count = motion_count(path.xy, samples);
  for (int i = 0; i < count; i++) {
    vec2 place = pixel + spin * motion_offset(path, motion_place(i, count, path.xy, jitter));
    float weight = 1.0;
    if (!is_even) {
      weight -= motion_slides_over(depths, place, motion_at(paths, place).xy, own);
    }
    sum += weight * tap(source, place * texel);
    total += weight;
  }
  return sum / total;
}

/* Lays over `color` what passes in front of the pixel along `path`, for as long as it does. What a
 * sample finds moves a little differently, so the sample is corrected twice, and dropped if it
 * still misses. */
vec4 motion_cover(vec4 color, vec2 pixel, sampler2D source, sampler2D paths, sampler2D depths, vec4 own,
                  vec4 path, vec2 other_path, int samples, float jitter)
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
    if (is_for_this_path && motion_slides_over(depths, pixel - to_pixels(offset), other.xy, own) > 0.0) {
      float time = motion_time(other, offset);
      vec2 miss = offset - motion_offset(other, time);
      for (int attempt = 0; attempt < 2 && dot(miss, miss) > 0.25; attempt++) {
        offset -= miss;
        other = motion_at(paths, pixel - to_pixels(offset));
        time = motion_time(other, offset);
        miss = offset - motion_offset(other, time);
      }
      float weight = clamp((1.0 - abs(time)) * length(other.xy) + 0.5, 0.0, 1.0) * min(its_reach, 1.0);
      weight *= motion_slides_over(depths, pixel - to_pixels(offset), other.xy, own);
      weight *= clamp(2.0 - 2.0 * length(miss), 0.0, 1.0);
      weight *= reach / (float(count) * max(its_reach, 1.0));
      sum += weight * fetch_clamped(source, ivec2(floor(pixel - to_pixels(offset))));
      cover += weight;
    }
  }
  return sum / max(cover, 1.0) + color * max(1.0 - cover, 0.0);
}

/* @taps 16 * samples + 250 */
vec4 motion_blur(vec2 pixel, vec2 texel, sampler2D source, sampler2D depth, sampler2D marks,
                 sampler2D depth_layers, const bool has_layers,
                 sampler2D paths, sampler2D depths, sampler2D first, sampler2D second, int samples)
{
  ivec2 at = ivec2(pixel), moving_at = at;
  vec4 longest = texelFetch(first, at / MOTION_TILE, 0);
  if (length(longest.xy) < 0.02) {
    return texelFetch(source, at, 0);
  }
  bool is_even = longest.z > 0.0;
  /* On the silhouette of a still object, only the pixel's background part moves. */
  vec4 color = vec4(0.0);
  float moving_share = 1.0;
  if (!is_even && length(texelFetch(paths, at, 0).xy) < 0.5) {
    Sides sides = pixel_sides(source, depth, marks, depth_layers, has_layers, at);
    ivec2 behind = 2 * sides.back_at - sides.front_at;
    if (fetch_clamped(depths, behind).r > texelFetch(depths, at, 0).r && length(fetch_clamped(paths, behind).xy) > 1.0) {
      color = sides.front;
      moving_share = 1.0 - sides.share;
      moving_at = behind;
    }
  }
  float jitter = gradient_noise(frame_pixel(pixel * texel)) - 0.5;
  color += moving_share * motion_along(pixel, texel, source, paths, depths, fetch_clamped(paths, moving_at),
                                       is_even ? 0.0 : fetch_clamped(depths, moving_at).r, is_even, samples, jitter);
  for (int i = 0; i < not_unrolled(is_even ? 0 : 2); i++) {
    vec2 moves = texelFetch(paths, at, 0).xy;
    vec4 own = vec4(moves, length(moves), texelFetch(depths, at, 0).r);
    vec4 path = texelFetch(first, at / MOTION_TILE, 0), other = texelFetch(second, at / MOTION_TILE, 0);
    color = motion_cover(color, pixel, source, paths, depths, own, i == 0 ? other : path,
                         i == 0 ? path.xy : other.xy, samples, jitter);
  }
  return color;
}
