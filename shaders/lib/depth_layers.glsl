/* Depth layers: what a pixel of a final frame shows, as up to two surfaces and the sky.
 *
 * A pixel is a mean of many samples, which may hit several things: along any silhouette, and far
 * more widely under the engine's depth of field and motion blur. As a texel, the layers are the
 * front's depth, the back's depth, the front's share and the sky's. The back covers the rest. */

#include "lib/geometry.glsl"

struct Layers {
  vec3 depths; /* of the front, the back and the sky */
  vec3 shares; /* of the pixel; they add up to 1 */
};

Layers layers_of(vec4 texel)
{
  Layers layers;
  layers.depths = vec3(texel.xy, FAR);
  layers.shares = vec3(texel.z, max(1.0 - texel.z - texel.w, 0.0), texel.w);
  return layers;
}

/* A measure of depth in which equal steps are equally plain to see: its logarithm, or for an
 * orthographic camera the depth in frame widths. */
float relative_depth(float depth)
{
  return is_orthographic() ? depth / fx_frame.image.w : log(max(depth, 1e-6));
}

float from_relative_depth(float relative)
{
  return is_orthographic() ? relative * fx_frame.image.w : exp(relative);
}

/* The two depths, and their weights, that have the same first three moments as a set of depths
 * (Gaussian quadrature). A set of two depths gives those. `sums` holds the sums of powers 0 to 3. */
vec4 two_depths(vec4 sums)
{
  vec3 means = sums.yzw / sums.x;
  float variance = max(means.y - means.x * means.x, 1e-8);
  float third = means.z - means.x * (3.0 * means.y - 2.0 * means.x * means.x);
  float shift = 0.5 * third / variance, apart = sqrt(shift * shift + variance);
  float front = 0.5 + 0.5 * shift / apart;
  return vec4(means.x + shift - apart, means.x + shift + apart, front * sums.x, (1.0 - front) * sums.x);
}

vec4 all_zeros(vec2 pixel) { return vec4(0.0); }

/* What a sample adds to the sums of `two_depths`; the sky adds nothing. Counting from a depth
 * nearby, `origin`, keeps their precision. */
vec4 depth_powers(float depth, float origin)
{
  float x = relative_depth(depth) - (is_background(origin) ? 0.0 : relative_depth(origin));
  return is_background(depth) ? vec4(0.0) : vec4(1.0, x, x * x, x * x * x);
}

vec4 layer_powers(Layers layers, float origin)
{
  return layers.shares.x * depth_powers(layers.depths.x, origin) + layers.shares.y * depth_powers(layers.depths.y, origin);
}

/* The layers, as a texel, of samples whose weights add up to 1. */
vec4 layers_of_powers(vec4 sums, float origin)
{
  if (sums.x < 1e-4) {
    return vec4(FAR, FAR, 0.0, 1.0);
  }
  vec4 surfaces = two_depths(sums);
  float mean = sums.y / sums.x, sky = sums.x > 0.9999 ? 0.0 : 1.0 - sums.x;
  if (sums.z / sums.x - mean * mean < 1e-5 * (1.0 + mean * mean)) { /* one surface, but for rounding */
    surfaces = vec4(mean, mean, 1.0 - sky, 0.0);
  }
  surfaces.xy += is_background(origin) ? 0.0 : relative_depth(origin);
  return vec4(from_relative_depth(surfaces.x), from_relative_depth(surfaces.y), surfaces.z, sky);
}

/* The mean depth of the layers with these weights. It is harmonic, as a lens's blur is. */
float mean_depth(vec3 depths, vec3 weights)
{
  weights /= max(weights.x + weights.y + weights.z, 1e-20);
  if (is_orthographic()) {
    return weights.z > 0.5 ? FAR : dot(weights.xy, depths.xy) / (1.0 - weights.z);
  }
  return 1.0 / max(dot(weights, 1.0 / max(depths, 1e-6)), 1.0 / FAR);
}

/* The share of the pixel that lies at the depth `near` rather than at `far`. What lies between the
 * two counts in part. */
float nearer_share(Layers layers, float near, float far)
{
  vec2 planar = vec2(planar_depth(layers.depths.x), planar_depth(layers.depths.y));
  vec2 nearness = (planar_depth(far) - planar) / max(planar_depth(far) - planar_depth(near), 1e-20);
  return dot(layers.shares.xy, clamp(2.0 * nearness - 0.5, 0.0, 1.0));
}

Layers layers_at(sampler2D depth_layers, ivec2 at) { return layers_of(fetch_clamped(depth_layers, at)); }
