/* The anisotropic Kuwahara filter: Kyprianidis, Kang and Döllner, "Image and Video Abstraction by
 * Anisotropic Kuwahara Filtering" (2009).
 *
 * An ellipse that follows the structure tensor is cut into eight sectors, and their means are
 * weighted by how little they vary. */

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
  float angle = 0.5 * safe_atan(doubled.y, doubled.x + 1e-12);
  vec2 across = vec2(cos(angle), sin(angle));
  float stretch = 1.0 + eccentricity * min(anisotropy, 1.0);
  return mat2(size * stretch * vec2(-across.y, across.x), size / stretch * across);
}

/* Weighted sums of colors, and of their squared lengths, relative to the pixel's own color. */
struct KuwaharaSums {
  vec4 color;
  float square;
};

KuwaharaSums kuwahara_spoke(sampler2D source, vec2 uv, vec2 spoke, vec4 own, int rings)
{
  KuwaharaSums sums;
  sums.color = vec4(0.0);
  sums.square = 0.0;
  float total = 0.0;
  for (int ring = 0; ring < rings; ring++) {
    float along = (float(ring) + 0.5) / float(rings);
    float weight = along * exp(-2.5 * along * along); /* a ring's area, under a Gaussian */
    vec4 color = tap(source, uv + along * spoke) - own;
    sums.color += weight * color;
    sums.square += weight * dot(color, color);
    total += weight;
  }
  sums.color /= total;
  sums.square /= total;
  return sums;
}

/* A sector is its middle spoke, half of each spoke that it shares with a neighbor, and a little of
 * the pixel itself, which keeps it on its own side of an edge. */
vec4 kuwahara(vec2 uv, vec2 pixel, vec2 texel, sampler2D source, sampler2D tensor, vec2 tensor_texel,
              float size, float sharpness, float eccentricity, const int rings)
{
  mat2 ellipse = kuwahara_ellipse(tap(tensor, 0.5 * pixel * tensor_texel).xyz, size, eccentricity);
  ellipse = mat2(to_pixels(ellipse[0]) * texel, to_pixels(ellipse[1]) * texel);
  vec4 own = texelFetch(source, ivec2(pixel), 0);
  const mat2 sixteenth_turn = mat2(0.92387953, 0.38268343, -0.38268343, 0.92387953);
  vec2 spoke = sixteenth_turn[0];
  KuwaharaSums before = kuwahara_spoke(source, uv, ellipse * spoke, own, rings - 1);
  vec4 sum = vec4(0.0);
  float total = 0.0;
  for (int sector = 0; sector < 8; sector++) {
    spoke = sixteenth_turn * spoke;
    KuwaharaSums middle = kuwahara_spoke(source, uv, ellipse * spoke, own, rings);
    spoke = sixteenth_turn * spoke;
    KuwaharaSums after = kuwahara_spoke(source, uv, ellipse * spoke, own, rings - 1);
    vec4 mean = 0.46 * middle.color + 0.23 * (before.color + after.color);
    float variance = 0.46 * middle.square + 0.23 * (before.square + after.square) - dot(mean, mean);
    float weight = pow(1e-4 / max(variance, 1e-4), 8.0 * sharpness * sharpness) + 1e-35;
    sum += weight * mean;
    total += weight;
    before = after;
  }
  return own + sum / total;
}
