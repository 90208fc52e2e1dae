/* Blurs sharp depth layers as a lens and a shutter would.
 *
 * A sample has a point u of the aperture and a time t. To it, the surface at pixel q appears at
 * q + coc(q) u + velocity(q) t. Each pixel asks, for a fixed set of samples, which is the nearest
 * surface that appears there. That is solved by a fixed-point step from three guesses: its own
 * surface, and the two nearest whose blur covers it, which a jump flood has found.
 *
 * A surface "strays" by that displacement. `strays` holds its depth, the signed radius of its circle
 * of confusion, and its motion in half a shutter time. `covers` holds the offsets to those two
 * surfaces, the nearer first. */

#include "lib/a_trous.glsl"
#include "lib/aperture.glsl"
#include "lib/depth_layers.glsl"

#define LENS_SAMPLES 96
#define LENS_SMOOTHED 6.0 /* a smoothing step needs a blur radius of this many strides */
#define LENS_MARGIN 5.0 /* pixels beyond its blur that a surface covers, with its outline */

vec4 lens_strays(vec2 pixel, sampler2D depth, sampler2D deciding, sampler2D velocity, float aperture, float focus,
                 vec2 limits)
{
  float own = texelFetch(depth, ivec2(pixel), 0).r, away = texelFetch(deciding, ivec2(pixel), 0).r;
  float radius = aperture * (away / focus - 1.0) / frame_height_at(away) * frame_size().y;
  vec2 way = texelFetch(velocity, ivec2(pixel), 0).xy;
  return vec4(own, clamp(radius, -limits.x, limits.x), way * min(limits.y / max(length(way), 1e-6), 1.0));
}

/* The radius of a disc that spreads light as far as both blurs together. */
float stray_radius(vec4 stray) { return sqrt(stray.y * stray.y + 2.0 / 3.0 * dot(stray.zw, stray.zw)); }

/* Whether two surfaces stray so much alike that either is a good guess for the other. */
bool strays_alike(vec4 first, vec4 second)
{
  return distance(first.yzw, second.yzw) < 0.5 + 0.15 * length(first.yzw);
}

/* ---- The surfaces that cover a pixel ---- */

/* How far inside the blur of a surface at `offset` a pixel lies; negative outside it. */
float cover_slack(vec4 stray, vec2 offset)
{
  float time = clamp(dot(offset, stray.zw) / max(dot(stray.zw, stray.zw), 1e-6), -1.2, 1.2);
  return 1.2 * abs(stray.y) + LENS_MARGIN - distance(offset, time * stray.zw);
}

/* The offset to the nearest covering surface that the neighbors know of, but for those like `known`. */
vec2 nearest_cover(ivec2 at, sampler2D covers, sampler2D strays, int stride, vec4 known)
{
  ivec2 best = at, last = textureSize(strays, 0) - 1;
  float least = FAR;
  for (int i = 0; i < not_unrolled(27); i++) {
    ivec2 other = clamp(at + stride * neighbor(i % 9), ivec2(0), last);
    vec4 offsets = texelFetch(covers, other, 0);
    ivec2 source = other + ivec2(i < 9 ? vec2(0.0) : (i < 18 ? offsets.xy : offsets.zw));
    vec4 stray = texelFetch(strays, source, 0);
    vec2 offset = vec2(source - at);
    /* Of one surface's pixels, the closest has the most reach left to pass on. */
    float rank = relative_depth(stray.x) + 2e-3 * length(offset);
    if (rank < least && cover_slack(stray, offset) > 0.0 && !strays_alike(stray, known)) {
      least = rank;
      best = source;
    }
  }
  return vec2(best - at);
}

vec4 lens_covers(vec2 pixel, sampler2D covers, sampler2D strays, int stride)
{
  vec2 first = nearest_cover(ivec2(pixel), covers, strays, stride, vec4(1e6));
  vec4 known = texelFetch(strays, ivec2(pixel + first), 0);
  return vec4(first, nearest_cover(ivec2(pixel), covers, strays, stride, known));
}

/* The blur of the nearest silhouette around. */
float lens_radius(vec2 pixel, sampler2D strays, sampler2D covers)
{
  return stray_radius(texelFetch(strays, ivec2(pixel + texelFetch(covers, ivec2(pixel), 0).xy), 0));
}

/* ---- The samples ---- */

/* A point of the aperture, on Vogel's spiral, and a time from -1 to 1. */
vec3 lens_sample(int index, int blades, float rotation, float ratio)
{
  float angle = 2.39996323 * float(index);
  vec2 direction = vec2(cos(angle), sin(angle));
  float radius = sqrt((float(index) + 0.5) / float(LENS_SAMPLES)) / aperture_radius(direction, blades, rotation);
  float time = (float(index * 41 % LENS_SAMPLES) + 0.5) / float(LENS_SAMPLES);
  return vec3(to_pixels(radius * direction * vec2(1.0 / ratio, 1.0)), 2.0 * time - 1.0);
}

vec2 stray_for(vec4 stray, vec3 lens_and_time) { return stray.y * lens_and_time.xy + stray.zw * lens_and_time.z; }

/* The surface that a sample sees at `place`, if that strays as `guess` does. */
vec4 surface_for(sampler2D strays, vec2 place, vec4 guess, vec3 lens_and_time)
{
  return fetch_clamped(strays, ivec2(floor(place - stray_for(guess, lens_and_time))));
}

/* A stand-in for what the surface at `place` hides: the first further one on the way to `beyond`. */
float hidden_depth(sampler2D strays, vec2 place, vec2 beyond, vec4 own)
{
  float depth = fetch_clamped(strays, ivec2(floor(beyond))).x;
  for (int i = 0; i < 4; i++) {
    vec2 middle = 0.5 * (place + beyond);
    vec4 found = fetch_clamped(strays, ivec2(floor(middle)));
    bool is_further = found.x > own.x && !strays_alike(own, found);
    depth = is_further ? found.x : depth;
    beyond = is_further ? middle : beyond;
    place = is_further ? place : middle;
  }
  return max(depth, own.x);
}

/* The depth that a sample sees. It may look behind a silhouette, at what the sharp picture hides. */
float sampled_depth(sampler2D strays, vec2 place, mat4 guesses, int count, vec3 lens_and_time)
{
  float nearest = 2.0 * FAR;
  for (int i = 0; i < count; i++) {
    /* Indexed by a variable, the matrix would be spilled to memory. */
    vec4 guess = i == 0 ? guesses[0] : i == 1 ? guesses[1] : guesses[2];
    vec4 first = surface_for(strays, place, guess, lens_and_time);
    vec4 second = surface_for(strays, place, first, lens_and_time);
    vec2 moved = stray_for(second, lens_and_time);
    bool is_seen = distance(stray_for(first, lens_and_time), moved) < 0.5 + 0.1 * length(moved);
    nearest = is_seen ? min(nearest, second.x) : nearest;
  }
  if (nearest <= FAR) {
    return nearest;
  }
  return hidden_depth(strays, place, place - stray_for(guesses[0], lens_and_time), guesses[0]);
}

/* How far a pixel takes the samples for its layers. They see whole pixels, so a silhouette that is in
 * focus keeps its own, finer layers. */
float blurred_share(vec4 unblurred, vec4 own, vec4 nearest, vec4 second)
{
  float radius = stray_radius(nearest);
  if (unblurred.z <= 0.0 || relative_depth(unblurred.x) - relative_depth(nearest.x) > 0.1) {
    radius = max(radius, max(stray_radius(own), second.x < own.x ? stray_radius(second) : 0.0));
  }
  return smoothstep(0.4, 1.2, radius);
}

/* Adds the `depth_powers` of every `batches`th sample to `sums`, from the sample `batch` on. */
vec4 lens_add(vec2 pixel, sampler2D sums, sampler2D sharp, sampler2D strays, sampler2D covers, int batch,
              int batches, int blades, float rotation, float ratio)
{
  vec4 offsets = texelFetch(covers, ivec2(pixel), 0), own = texelFetch(strays, ivec2(pixel), 0);
  vec4 nearest = texelFetch(strays, ivec2(pixel + offsets.xy), 0);
  vec4 second = texelFetch(strays, ivec2(pixel + offsets.zw), 0);
  bool has_second = second.x < own.x && !strays_alike(own, second);
  mat4 guesses = mat4(own, has_second ? second : nearest, nearest, own);
  int count = 1 + int(has_second) + int(!strays_alike(own, nearest));
  vec4 unblurred = texelFetch(sharp, ivec2(pixel), 0), sum = texelFetch(sums, ivec2(pixel), 0);
  float blurred = blurred_share(unblurred, own, nearest, second);
  for (int i = batch; i < (blurred > 0.0 ? LENS_SAMPLES : 0); i += batches) {
    vec2 within = fract(float(i) * vec2(0.7548777, 0.5698403) + 0.5) - 0.5;
    float depth = sampled_depth(strays, pixel + 1.4 * within, guesses, count, lens_sample(i, blades, rotation, ratio));
    sum += depth_powers(depth, nearest.x) / float(LENS_SAMPLES);
  }
  return sum;
}

vec4 lens_layers(vec2 pixel, sampler2D sums, sampler2D sharp, sampler2D strays, sampler2D covers)
{
  vec4 offsets = texelFetch(covers, ivec2(pixel), 0), own = texelFetch(strays, ivec2(pixel), 0);
  vec4 nearest = texelFetch(strays, ivec2(pixel + offsets.xy), 0), unblurred = texelFetch(sharp, ivec2(pixel), 0);
  float blurred = blurred_share(unblurred, own, nearest, texelFetch(strays, ivec2(pixel + offsets.zw), 0));
  if (blurred <= 0.0) {
    return unblurred;
  }
  vec4 powers = layer_powers(layers_of(unblurred), nearest.x);
  return layers_of_powers(mix(powers, texelFetch(sums, ivec2(pixel), 0), blurred), nearest.x);
}

/* Smooths out the steps that single samples leave in a wide blur, but no sharp silhouette. */
vec4 lens_smooth(vec2 pixel, sampler2D layers, sampler2D strays, sampler2D radii, int stride)
{
  float least = LENS_SMOOTHED * float(stride);
  if (texelFetch(radii, ivec2(pixel), 0).r < least) {
    return texelFetch(layers, ivec2(pixel), 0);
  }
  vec4 own = texelFetch(strays, ivec2(pixel), 0), sums = vec4(0.0);
  float origin = texelFetch(layers, ivec2(pixel), 0).x;
  for (int i = 0; i < 9; i++) {
    ivec2 at = ivec2(pixel) + stride * neighbor(i);
    vec4 other = fetch_clamped(strays, at);
    bool is_smooth = abs(relative_depth(other.x) - relative_depth(own.x)) < 0.1 ||
                     stray_radius(other.x < own.x ? other : own) >= least;
    at = is_smooth && fetch_clamped(radii, at).r >= least ? at : ivec2(pixel);
    sums += tent_weight(neighbor(i)) / 16.0 * layer_powers(layers_of(fetch_clamped(layers, at)), origin);
  }
  return layers_of_powers(sums, origin);
}
