/* Pads a 360° panorama across its seam: it moves right by `columns`, and wraps around. */

ivec2 seam_pixel(vec2 pixel, sampler2D source, float columns)
{
  return ivec2(mod(pixel.x - columns, float(textureSize(source, 0).x)), pixel.y);
}

vec4 seam_color(vec2 pixel, sampler2D source, float columns)
{
  return fetch_finite(source, seam_pixel(pixel, source, columns));
}

vec4 seam_data(vec2 pixel, sampler2D source, float columns)
{
  return texelFetch(source, seam_pixel(pixel, source, columns), 0);
}

/* Cycles measures motion across the seam the long way around, and averages a pixel's samples. That
 * spoils the columns at the seam, so they take their motion from the side whose depth is closer. */
vec4 seam_velocity(vec2 pixel, sampler2D source, sampler2D depth, float columns)
{
  ivec2 at = seam_pixel(pixel, source, columns);
  int last = textureSize(source, 0).x - 1;
  ivec2 left = ivec2(min(2, last), at.y), right = ivec2(max(last - 2, 0), at.y);
  if (at.x < left.x || at.x > right.x) {
    vec2 beside = vec2(texelFetch(depth, left, 0).r, texelFetch(depth, right, 0).r);
    vec2 apart = abs(beside - texelFetch(depth, at, 0).r);
    at = (apart.x == apart.y ? at.x < left.x : apart.x < apart.y) ? left : right;
  }
  return texelFetch(source, at, 0);
}
