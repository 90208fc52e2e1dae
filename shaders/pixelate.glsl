/* Pixelation: a separable box filter, or the center sample, for each cell of a grid. A pixel
 * belongs to the cell that holds its center. */

vec4 pixelate_fetch(sampler2D source, vec2 source_size, vec2 position)
{
  return texelFetch(source, ivec2(clamp(position, vec2(0.0), source_size - 1.0)), 0);
}

/* Each cell's mean along one axis. Every pixel is read once, whatever the size of a cell. */
vec4 pixelate_average(
    vec2 pixel, sampler2D source, vec2 source_size, vec2 origin, vec2 cell, vec2 axis)
{
  vec2 index = floor(pixel);
  float first = dot(axis, max(ceil(origin + index * cell - 0.5), 0.0));
  float end = dot(axis, min(ceil(origin + (index + 1.0) * cell - 0.5), source_size));
  float count = max(end - first, 1.0);
  vec4 sum = vec4(0.0);
  for (float i = 0.0; i < count; i++) {
    sum += pixelate_fetch(source, source_size, index * axis.yx + (first + i) * axis);
  }
  return sum / count;
}

vec4 pixelate_upsample(vec2 pixel, sampler2D source, vec2 source_size, vec2 origin, vec2 cell)
{
  return pixelate_fetch(source, source_size, (pixel - origin) / cell);
}

vec4 pixelate_center(vec2 pixel, sampler2D source, vec2 source_size, vec2 origin, vec2 cell)
{
  vec2 index = floor((pixel - origin) / cell);
  return pixelate_fetch(source, source_size, origin + (index + 0.5) * cell);
}
