/* A panorama, moved right by `columns`. What leaves at one side comes in at the other. */

ivec2 join_pixel(vec2 pixel, sampler2D source, float columns)
{
  return ivec2(mod(pixel.x - columns, float(textureSize(source, 0).x)), pixel.y);
}

vec4 join_color(vec2 pixel, sampler2D source, float columns)
{
  return fetch_finite(source, join_pixel(pixel, source, columns));
}

vec4 join_data(vec2 pixel, sampler2D source, float columns)
{
  return texelFetch(source, join_pixel(pixel, source, columns), 0);
}

/* Cycles measures a step over the join the long way round, and averages a pixel's samples. Near the
 * join that leaves nothing of use, so motion comes from the side whose depth is more alike. */
vec4 join_velocity(vec2 pixel, sampler2D source, sampler2D depth, float columns)
{
  ivec2 at = join_pixel(pixel, source, columns);
  int last = textureSize(source, 0).x - 1;
  ivec2 left = ivec2(min(2, last), at.y), right = ivec2(max(last - 2, 0), at.y);
  if (at.x < left.x || at.x > right.x) {
    vec2 beside = vec2(texelFetch(depth, left, 0).r, texelFetch(depth, right, 0).r);
    vec2 apart = abs(beside - texelFetch(depth, at, 0).r);
    at = (apart.x == apart.y ? at.x < left.x : apart.x < apart.y) ? left : right;
  }
  return texelFetch(source, at, 0);
}
