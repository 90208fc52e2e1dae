/* The anisotropic Kuwahara filter: Kyprianidis, Kang and Döllner, "Image and Video Abstraction by
 * Anisotropic Kuwahara Filtering" (2009).
 *
 * An ellipse that follows the structure tensor is cut into eight sectors, and their means are
 * weighted by how little they vary. */

/* Of a sixteenth of a turn, the angle between two spokes. */
#define KUWAHARA_COSINE 0.92387953
#define KUWAHARA_SINE 0.38268343

/* The structure tensor's xx, yy and xy, at half size. The factor keeps faint slopes in half floats. */
vec4 kuwahara_tensor(vec2 pixel, sampler2D source, vec2 source_texel)
{
  vec2 uv = 2.0 * pixel * source_texel;
  vec2 across = vec2(source_texel.x, -source_texel.y);
  vec4 rising = tap(source, uv + source_texel) - tap(source, uv - source_texel);
  vec4 falling = tap(source, uv + across) - tap(source, uv - across);
  vec4 dx = clamp(rising + falling, -4.0, 4.0) / pixel_aspect();
  vec4 dy = clamp(rising - falling, -4.0, 4.0);
  return 256.0 * vec4(dot(dx, dx), dot(dy, dy), dot(dx, dy), 0.0);
}

/* The ellipse's two half axes. The long one runs along the edge. */
mat2 kuwahara_ellipse(vec3 tensor, float size, float eccentricity)
{
  vec2 doubled = vec2(tensor.x - tensor.y, 2.0 * tensor.z);
  float anisotropy = length(doubled) / (tensor.x + tensor.y + 1e-4);
  /* Half the angle, from whichever of its two forms does not cancel. */
  float longer = length(doubled) + abs(doubled.x) + 1e-12;
  vec2 across = normalize(doubled.x < 0.0 ? vec2(doubled.y, longer) : vec2(longer, doubled.y));
  float stretch = 1.0 + eccentricity * min(anisotropy, 1.0);
  return mat2(size * stretch * vec2(-across.y, across.x), size / stretch * across);
}

/* Weighted sums of colors, and of their squared lengths. */
struct KuwaharaSums {
  vec4 color;
  float square;
};

/* A ring's area, under a Gaussian. */
float kuwahara_weight(float along) { return along * exp(-2.5 * along * along); }

/* Adds a spoke's samples, with weights that sum to `share`. The compiler knows them all. */
KuwaharaSums kuwahara_spoke(KuwaharaSums sums, sampler2D source, vec2 uv, vec2 spoke, int rings, float share)
{
  float total = 0.0;
  for (int ring = 0; ring < rings; ring++) {
    total += kuwahara_weight((float(ring) + 0.5) / float(rings));
  }
  for (int ring = 0; ring < rings; ring++) {
    float along = (float(ring) + 0.5) / float(rings), weight = share * kuwahara_weight(along) / total;
    vec4 color = tap(source, uv + along * spoke);
    sums.color += weight * color;
    sums.square += weight * dot(color, color);
  }
  return sums;
}

/* A sector is its middle spoke, half of each spoke that it shares with a neighbor, and a little of
 * the pixel itself, which keeps it on its own side of an edge. */
/* @taps 17 * rings */
vec4 kuwahara(vec2 uv, vec2 pixel, vec2 texel, sampler2D source, sampler2D tensor, vec2 tensor_texel,
              float size, float sharpness, float eccentricity, const int rings)
{
  mat2 ellipse = kuwahara_ellipse(tap(tensor, 0.5 * pixel * tensor_texel).xyz, size, eccentricity);
  vec2 middle = to_pixels(ellipse[0]) * texel;
  vec2 shared_spoke = to_pixels(ellipse * vec2(KUWAHARA_COSINE, -KUWAHARA_SINE)) * texel;
  vec4 color = texelFetch(source, ivec2(pixel), 0);
  KuwaharaSums own; /* each shared spoke brings half of the pixel's part */
  own.color = 0.04 * color;
  own.square = 0.04 * dot(color, color);
  KuwaharaSums sums = kuwahara_spoke(own, source, uv, shared_spoke, rings - 1, 0.23);
  vec4 sum = vec4(0.0);
  float total = 0.0;
  for (int sector = 0; sector < not_unrolled(8); sector++) {
    sums = kuwahara_spoke(sums, source, uv, middle, rings, 0.46);
    /* At even angles on an ellipse, each spoke follows from the two before it. */
    shared_spoke = 2.0 * KUWAHARA_COSINE * middle - shared_spoke;
    middle = 2.0 * KUWAHARA_COSINE * shared_spoke - middle;
    KuwaharaSums after = kuwahara_spoke(own, source, uv, shared_spoke, rings - 1, 0.23);
    vec4 mean = sums.color + after.color;
    float variance = sums.square + after.square - dot(mean, mean);
    float weight = pow(max(1e4 * variance, 1.0), -8.0 * sharpness * sharpness) + 1e-35;
    sum += weight * mean;
    total += weight;
    sums = after;
  }
  return sum / total;
}
