/* Finds depth layers from an engine's Depth and Mist passes.
 *
 * Depth is one sample of each pixel: exact, but at random where the pixel shows several things.
 * Mist is a known function of distance, averaged over the samples that made the color. So the
 * neighbors' Depth says which surfaces are there, and a pixel's own Mist how much of each it shows.
 *
 * `curve` holds the mist's start, depth and exponent, and the depth that the sky has in it.
 * `samples` holds Depth, Mist, the mist of that one sample less the mean, and the variance of all
 * samples' mist, as far as that is known. */

#include "lib/a_trous.glsl"
#include "lib/depth_layers.glsl"

#define SAME_SURFACE 0.03 /* the largest step in `relative_depth` within one layer */

float mist_of(float depth, vec2 pixel, vec4 curve)
{
  /* Mist follows the distance along the ray. A panorama's depth already is that; these passes are
   * compiled without FX_PANORAMA, so its angle in `optics.z` tells it. */
  bool is_depth = is_orthographic() || fx_frame.optics.z != 0.0;
  depth = min(depth, curve.w);
  float away = is_depth ? abs(depth) : length(view_position(pixel / buffer_size(), 1.0)) * depth;
  return pow(clamp((away - curve.x) / curve.y, 1e-12, 1.0), curve.z);
}

/* A difference in mist that may be rounding: of Cycles' sums, or of EEVEE's half floats. */
float mist_tolerance(float mist) { return 2e-4 + 4e-3 * mist; }

vec4 mist_samples(vec2 pixel, sampler2D depth, sampler2D mist, vec4 curve)
{
  float own = texelFetch(depth, ivec2(pixel), 0).r, mean = texelFetch(mist, ivec2(pixel), 0).r;
  float deviation = mist_of(own, pixel, curve) - mean;
  return vec4(own, mean, deviation, deviation * deviation);
}

/* ---- The blur's radius ----
 * Samples that stray over a disc of radius r deviate by r / 2 times the slope of the mean.
 * That ratio is averaged in two ways: weighted by the squared slope for the blur of the nearest edge,
 * and evenly for the blur of the surfaces around. */

/* The mist's slope, by a Sobel filter with taps `stride` apart. */
float mist_slope(sampler2D samples, ivec2 at, int stride)
{
  vec2 slope = vec2(0.0);
  for (int i = 0; i < 9; i++) {
    slope += tent_weight(neighbor(i)) * vec2(neighbor(i)) * fetch_clamped(samples, at + stride * neighbor(i)).y;
  }
  return length(slope) / float(4 * stride) + 1e-6;
}

/* For each of the two averages: the weighted radius, and its weight. */
vec4 blur_votes(vec2 pixel, sampler2D samples)
{
  ivec2 at = ivec2(pixel);
  float variance = 1e-20;
  vec3 bends = vec3(0.0);
  for (int i = 0; i < 9; i++) {
    vec4 other = fetch_clamped(samples, at + neighbor(i));
    variance += tent_weight(neighbor(i)) * other.w / 16.0;
    bends += (other.y + other.z) * vec3(abs(vec2(neighbor(i))) - 2.0 / 3.0, float(neighbor(i).x * neighbor(i).y));
  }
  /* Samples that all lie on one smooth surface tell nothing, however far they are from the mean. */
  float scattered = min(4.0 * dot(bends, bends) / variance, 1.0);
  float slope = mist_slope(samples, at, 1);
  /* A sharp silhouette's samples deviate too, by the pixel filter alone. Its slope is short. */
  float sharp = 0.9 * (1.0 - smoothstep(0.45, 0.8, mist_slope(samples, at, 3) / slope));
  float relative = slope / (texelFetch(samples, at, 0).y + 2.0 * sqrt(variance) + slope);
  sharp *= mix(0.2, 1.0, smoothstep(0.005, 0.02, relative));
  float radius = clamp(2.0 * (sqrt(scattered * variance) / slope - sharp), 0.0, 64.0);
  return vec2(radius, 1.0).xyxy * (scattered * vec2(relative * relative, 1.0) + vec2(1e-16, 1e-3)).xxyy;
}

vec4 spread_votes(vec2 pixel, sampler2D votes, int stride)
{
  vec4 sum = vec4(0.0);
  for (int i = 0; i < 9; i++) {
    sum += tent_weight(neighbor(i)) * fetch_clamped(votes, ivec2(pixel) + stride * neighbor(i));
  }
  return sum;
}

float edge_blur(vec2 pixel, sampler2D votes)
{
  vec4 sum = fetch_clamped(votes, ivec2(pixel));
  return sum.x / max(sum.y, 1e-30);
}

float surface_blur(vec2 pixel, sampler2D votes)
{
  vec4 sum = fetch_clamped(votes, ivec2(pixel));
  return max(edge_blur(pixel, votes), sum.z / max(sum.w, 1e-30));
}

/* ---- Veils ----
 * A veil is a partly transparent surface. Cycles' Mist is noisy there, and Depth may never show what
 * is behind it. No shares fit such a mist, so it is made anew from the Depth around. */

#define VEIL_PIXELS 3 /* of 25, the fewest that must be too far */
#define VEIL_PLAIN 7  /* and the most that may be unmixed; beside a slit, more are */

ivec2 within_square(int index, int radius)
{
  return ivec2(index % (2 * radius + 1), index / (2 * radius + 1)) - radius;
}

float sample_mist(vec4 texel) { return texel.y + texel.z; }

bool is_plain(vec4 texel) { return abs(texel.z) < mist_tolerance(texel.y); }

/* Whether the mist around a pixel is further than any mix of the samples within `radius`. */
bool is_too_far(sampler2D samples, ivec2 at, int radius)
{
  float furthest = 0.0;
  for (int i = 0; i < not_unrolled((2 * radius + 1) * (2 * radius + 1)); i++) {
    furthest = max(furthest, sample_mist(fetch_clamped(samples, at + within_square(i, radius))));
  }
  int far = 0, plain = 0;
  for (int i = 0; i < not_unrolled(25); i++) {
    vec4 other = fetch_clamped(samples, at + within_square(i, 2));
    far += int(other.y > furthest + mist_tolerance(furthest));
    plain += int(is_plain(other));
  }
  return far >= VEIL_PIXELS && plain <= VEIL_PLAIN;
}

/* 1 inside a veil. Under a blur, the sample that explains a mist may lie as far off as the blur. */
/* @taps 60 */
float veil_insides(vec2 pixel, sampler2D samples, sampler2D votes)
{
  ivec2 at = ivec2(pixel);
  if (is_plain(texelFetch(samples, at, 0)) || !is_too_far(samples, at, 2)) {
    return 0.0;
  }
  return float(is_too_far(samples, at, 2 + int(min(3.0 * surface_blur(pixel, votes), 6.0))));
}

/* Carries that along the surface to its edge, where the samples of the background hide it. */
float spread_veils(vec2 pixel, sampler2D veils, sampler2D samples, int stride)
{
  vec4 own = texelFetch(samples, ivec2(pixel), 0);
  float found = texelFetch(veils, ivec2(pixel), 0).r;
  for (int i = 0; i < (found > 0.0 || is_plain(own) ? 0 : 9); i++) {
    ivec2 at = ivec2(pixel) + stride * neighbor(i);
    float apart = relative_depth(fetch_clamped(samples, at).x) - relative_depth(own.x);
    found = max(found, abs(apart) < 3.0 * SAME_SURFACE ? fetch_clamped(veils, at).r : 0.0);
  }
  return found;
}

/* The samples, with a mean of those around as a veil's mist: as narrow as a pixel filter where they
 * lie on one surface or beside an edge, and wide where they fall at random on several. */
vec4 unveiled_samples(vec2 pixel, sampler2D samples, sampler2D veils)
{
  vec4 own = texelFetch(samples, ivec2(pixel), 0);
  if (texelFetch(veils, ivec2(pixel), 0).r <= 0.0) {
    return own;
  }
  vec2 narrow = vec2(0.0);
  float wide = 0.0, breaks = 0.0;
  for (int i = 0; i < not_unrolled(25); i++) {
    ivec2 offset = within_square(i, 2), at = ivec2(pixel) + offset;
    vec4 other = fetch_clamped(samples, at);
    narrow += exp2(-3.0 * dot(vec2(offset), vec2(offset))) * vec2(sample_mist(other), 1.0);
    wide += sample_mist(other) / 25.0;
    float beside = fetch_clamped(samples, at + ivec2(1 - (i & 1), i & 1)).x;
    breaks += float(abs(relative_depth(beside) - relative_depth(other.x)) > SAME_SURFACE);
  }
  float mean = mix(narrow.x / narrow.y, wide, smoothstep(4.0, 8.0, breaks));
  float deviation = sample_mist(own) - mean;
  return vec4(own.x, mean, deviation, deviation * deviation);
}

/* ---- The layers ---- */

vec4 first_layers(vec2 pixel, sampler2D samples)
{
  float depth = texelFetch(samples, ivec2(pixel), 0).x;
  return vec4(depth, depth, float(!is_background(depth)), float(is_background(depth)));
}

vec3 mists_of(Layers layers, vec2 pixel, vec4 curve)
{
  return vec3(mist_of(layers.depths.x, pixel, curve), mist_of(layers.depths.y, pixel, curve),
              mist_of(FAR, pixel, curve));
}

/* Changes the shares as little as it takes, by least squares, to give the pixel's own mist. */
vec3 fitted_shares(vec3 shares, vec3 mists, float mist)
{
  for (int i = 0; i < 3; i++) { /* a share that reaches 0 leaves the rest to the others */
    shares /= max(shares.x + shares.y + shares.z, 1e-30);
    float mean = dot(shares, mists);
    vec3 off = mists - mean;
    shares *= max(1.0 + off * (mist - mean) / (dot(shares, off * off) + 1e-10), 0.0);
  }
  return shares / max(shares.x + shares.y + shares.z, 1e-30);
}

/* Whether the pixel's one sample stands for all. Under a blur, it may equal the mean by chance. */
bool is_unmixed(sampler2D samples, vec2 pixel, float blur)
{
  vec4 own = texelFetch(samples, ivec2(pixel), 0);
  float deviation = abs(own.z);
  for (int i = 1; i < (blur > 1.0 ? 9 : 0); i += 2) {
    deviation = max(deviation, abs(fetch_clamped(samples, ivec2(pixel) + neighbor(i)).z));
  }
  return deviation < mist_tolerance(own.y);
}

/* Of three pixels in a row, the one whose mist is nearest to `mist`. It follows a slanted wire. */
ivec2 most_alike(sampler2D samples, ivec2 middle, ivec2 aside, float mist)
{
  vec3 unlike = abs(vec3(fetch_clamped(samples, middle - aside).y, fetch_clamped(samples, middle).y,
                         fetch_clamped(samples, middle + aside).y) - mist);
  return unlike.y <= min(unlike.x, unlike.z) ? middle : (unlike.x < unlike.z ? middle - aside : middle + aside);
}

/* One step of an à-trous filter. It pools the layers of pixels `stride` apart: within the blur to
 * average the noise out, and beyond it only to find a surface that the pixel's mist says is missing,
 * such as a wire that most samples miss. */
/* @taps 60 */
vec4 refine_layers(vec2 pixel, sampler2D layers, sampler2D samples, sampler2D votes, vec4 curve, int stride)
{
  vec4 own = texelFetch(layers, ivec2(pixel), 0);
  float mist = texelFetch(samples, ivec2(pixel), 0).y, blur = surface_blur(pixel, votes);
  vec3 off = mists_of(layers_of(own), pixel, curve) - mist;
  float spread = dot(layers_of(own).shares, off * off) + 1e-8;
  float pooled = clamp(3.0 * blur / float(stride) - 1.0, 0.0, 1.0);
  float sought = abs(dot(layers_of(own).shares, off)) > mist_tolerance(mist) ? 0.02 : 0.0;
  if (pooled + sought <= 0.0 || is_unmixed(samples, pixel, blur)) {
    return own;
  }
  vec4 sums = vec4(0.0);
  float sky = 0.0, origin = 0.0; /* moments about a depth of the set keep their precision */
  vec2 range = vec2(FAR, -FAR);
  for (int i = 0; i < 9; i++) {
    ivec2 at = ivec2(pixel) + stride * neighbor(i);
    at = sought > 0.0 && stride > 1 ? most_alike(samples, at, neighbor(i).yx * ivec2(-1, 1), mist) : at;
    Layers other = layers_of(fetch_clamped(layers, at));
    /* A mist that is unlike this pixel's has other things in it. */
    float unlike = fetch_clamped(samples, at).y - mist;
    float likeness = exp2(-min(unlike * unlike / spread, 60.0));
    vec3 weights = tent_weight(neighbor(i)) * (i == 4 ? 1.0 : max(pooled * likeness, sought)) * other.shares;
    sky += weights.z;
    for (int side = 0; side < 2; side++) {
      if (weights[side] > 1e-5) {
        float depth = relative_depth(other.depths[side]);
        origin = sums.x > 0.0 ? origin : depth;
        depth -= origin;
        range = vec2(min(range.x, depth), max(range.y, depth));
        sums += weights[side] * vec4(1.0, depth, depth * depth, depth * depth * depth);
      }
    }
  }
  if (sums.x <= 0.0) {
    return own;
  }
  vec4 surfaces = two_depths(sums);
  surfaces.xy = origin + clamp(surfaces.xy, range.x, range.y);
  Layers found;
  found.depths = vec3(from_relative_depth(surfaces.x), from_relative_depth(surfaces.y), FAR);
  found.shares = fitted_shares(vec3(surfaces.zw, sky), mists_of(found, pixel, curve), mist);
  return vec4(found.depths.xy, found.shares.xz);
}

/* Takes the variance from the layers. Unlike one sample's, it does not change with the seed. */
vec4 with_variance(vec2 pixel, sampler2D samples, sampler2D layers, vec4 curve)
{
  vec4 own = texelFetch(samples, ivec2(pixel), 0);
  Layers found = layers_of(texelFetch(layers, ivec2(pixel), 0));
  vec3 off = mists_of(found, pixel, curve) - own.y;
  return vec4(own.xyz, dot(found.shares, off * off));
}

/* ---- One steady depth for each pixel ---- */

float share_at(sampler2D layers, ivec2 at, float near, float far)
{
  return nearer_share(layers_of(fetch_clamped(layers, at)), near, far);
}

/* Whether the pixel is the middle of a line that is thinner than a pixel: a ridge in the near
 * layer's share, which goes on both ways. */
bool is_wire(sampler2D layers, ivec2 at, float near, float far)
{
  float own = share_at(layers, at, near, far);
  bool is_ridge = false;
  for (int axis = 0; axis < 2; axis++) {
    ivec2 across = ivec2(1 - axis, axis);
    vec4 beside = vec4(0.0);
    for (int i = 0; i < 4; i++) {
      ivec2 other = at + (i < 2 ? i - 2 : i - 1) * across;
      beside[i] = is_inside(layers, other) ? share_at(layers, other, near, far) : 0.0;
    }
    vec2 along = vec2(0.0);
    for (int i = 0; i < 6; i++) {
      along[i & 1] = max(along[i & 1], share_at(layers, at + (2 * (i & 1) - 1) * across.yx + (i / 2 - 1) * across, near, far));
    }
    is_ridge = is_ridge || (own > beside.y && own >= beside.z && min(along.x, along.y) > 0.4 * own &&
                            own > 0.04 + 3.0 * max(beside.x, beside.w));
  }
  return is_ridge;
}

/* Around a pixel, in `relative_depth`: how far the samples lie from the nearest layer, and how far
 * the two layers lie apart. Samples of two surfaces lie on them, and those of one slope anywhere. */
vec2 straying(sampler2D layers, sampler2D samples, ivec2 at)
{
  vec3 sum = vec3(0.0, 0.0, 1e-9);
  for (int i = 0; i < not_unrolled(25); i++) {
    ivec2 other = at + within_square(i, 2);
    vec2 depths = fetch_clamped(layers, other).xy;
    float sampled = fetch_clamped(samples, other).x;
    vec2 off = relative_depth(sampled) - vec2(relative_depth(depths.x), relative_depth(depths.y));
    sum += is_background(sampled) ? vec3(0.0) : vec3(min(abs(off.x), abs(off.y)), off.x - off.y, 1.0);
  }
  return sum.xy / sum.z;
}

/* The shares of a pixel's front and of the sky, with less noise: half from its neighbors. */
vec2 shares_around(sampler2D layers, ivec2 at, Layers own)
{
  vec2 sum = 12.0 * own.shares.xz;
  for (int i = 0; i < 9; i++) {
    Layers other = layers_of(fetch_clamped(layers, at + neighbor(i)));
    float front = nearer_share(other, own.depths.x, own.depths.y);
    sum += (i == 4 ? 0.0 : tent_weight(neighbor(i))) * vec2(front, other.shares.z);
  }
  return sum / 24.0;
}

/* The depth of what covers most of the pixel, or of a wire in it; and how far that may be off, in
 * `relative_depth`. A sharp pixel keeps its own sample wherever it can, since that is exact. */
/* @taps 100 */
vec4 steady_depth(vec2 pixel, sampler2D layers, sampler2D samples, sampler2D votes)
{
  ivec2 at = ivec2(pixel);
  Layers own = layers_of(texelFetch(layers, at, 0));
  float sampled = texelFetch(samples, at, 0).x;
  if (own.depths.x == sampled && max(own.shares.x, own.shares.z) >= 1.0) {
    return vec4(sampled, 0.0, 0.0, 0.0);
  }
  vec3 shares = own.shares * vec3(1.0, 1.0, 0.0);
  vec2 off = relative_depth(sampled) - vec2(relative_depth(own.depths.x), relative_depth(own.depths.y));
  vec2 stray = straying(layers, samples, at);
  float merged = off.x - off.y < SAME_SURFACE ? 1.0 : smoothstep(0.07, 0.14, stray.x / max(stray.y, 1e-9));
  vec2 around = shares_around(layers, at, own);
  bool is_front = shares.y <= 0.0 || (shares.x > 0.0 && 2.0 * around.x > 1.0 - around.y);
  vec3 larger = shares * vec3(is_front, !is_front, 0.0);
  bool is_sky = own.shares.z >= 1.0 || (own.shares.z > 0.0 && around.y > 0.5);
  float depth = is_sky ? FAR : mean_depth(own.depths, mix(larger, shares, merged));
  float its_share = abs(off.x) < abs(off.y) ? shares.x + merged * shares.y : shares.y + merged * shares.x;
  if (surface_blur(pixel, votes) < 0.2 && (is_background(sampled) ? own.shares.z : its_share) > 0.25) {
    depth = sampled;
  }
  float near = own.shares.z > shares.y ? mean_depth(own.depths, shares) : own.depths.x;
  bool has_nearer = relative_depth(depth) - relative_depth(near) > SAME_SURFACE && own.shares.z < 1.0;
  if (has_nearer && edge_blur(pixel, votes) < 1.0 && is_wire(layers, at, near, depth)) {
    depth = abs(relative_depth(sampled) - relative_depth(near)) < SAME_SURFACE ? sampled : near;
  }
  return vec4(depth, stray.x, 0.0, 0.0);
}

/* Averages out what noise is left in a blurred surface's depth. Opposite neighbors count together or
 * not at all, which keeps every plane as it is. */
vec4 smooth_depth(vec2 pixel, sampler2D depth, sampler2D votes, int stride)
{
  vec4 own = texelFetch(depth, ivec2(pixel), 0);
  float pooled = clamp(12.0 * surface_blur(pixel, votes) / float(stride) - 1.0, 0.0, 1.0);
  if (pooled <= 0.0 || is_background(own.x)) {
    return own;
  }
  vec3 sum = 4.0 * vec3(planar_depth(own.x), own.y, 1.0);
  for (int i = 0; i < 4; i++) {
    vec2 first = fetch_clamped(depth, ivec2(pixel) + stride * neighbor(i)).xy;
    vec2 second = fetch_clamped(depth, ivec2(pixel) - stride * neighbor(i)).xy;
    float middle = 0.5 * (planar_depth(first.x) + planar_depth(second.x));
    float bend = abs(middle - planar_depth(own.x)) / planar_unit(min(own.x, min(first.x, second.x)));
    float noise = min(0.01 + 3.0 * max(own.y, 0.5 * (first.y + second.y)), 0.1);
    float weight = is_background(max(first.x, second.x)) ? 0.0 : 1.0 - smoothstep(noise, 2.0 * noise, bend);
    sum += 2.0 * tent_weight(neighbor(i)) * pooled * weight * vec3(middle, 0.5 * (first.y + second.y), 1.0);
  }
  return vec4(is_orthographic() ? sum.x / sum.z : -sum.z / sum.x, sum.y / sum.z, 0.0, 0.0);
}
