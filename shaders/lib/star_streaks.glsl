/* Diffraction spikes: a shear lays each line along the rows, and a horizontal pyramid blurs them.
 * See effects/algorithms/star_streaks.py.
 *
 * A column of `lines` holds a line's slope, whether x and y swap for it, the row of its band that
 * runs through the origin, and that band's end. */

#define SPIKES_MARGIN 2.0

/* 1 for the line whose band holds this row. */
vec4 spikes_band(float row, mat4 lines)
{
  vec3 past = step(vec3(lines[0].w, lines[1].w, lines[2].w), vec3(row));
  return vec4(1.0, past) - vec4(past, 0.0);
}

/* Bilinear, with nothing outside the picture. `position` is in texels. */
vec4 spikes_tap(sampler2D source, vec2 size, vec2 texel, vec2 position)
{
  vec2 inside = clamp(min(position, size - position) + 0.5, 0.0, 1.0);
  return inside.x * inside.y * tap(source, position * texel);
}

/* Under a tent that reaches `reach` to each side of `middle`, the two texels from `start` on: the
 * place of their bilinear tap, and its weight. Each counts by its area, so at any spacing of the
 * tents, flat stays flat and the sum is kept. */
vec2 tent_pair(float start, float middle, float reach)
{
  vec3 edges = clamp((start - middle + vec3(0.0, 1.0, 2.0)) / reach, -1.0, 1.0);
  vec3 areas = edges - 0.5 * edges * abs(edges);
  float both = areas.z - areas.x;
  return vec2(start + 0.5 + (areas.z - areas.y) / max(both, 1e-9), both);
}

/* A tent along the line, over two strides: `pairs` pairs of texels at most. */
vec4 spikes_shear(vec2 pixel, sampler2D light, vec2 light_size, vec2 light_texel, mat4 lines,
                  float stride, const int pairs)
{
  vec4 line = lines * spikes_band(pixel.y, lines);
  float middle = (pixel.x - SPIKES_MARGIN) * stride;
  vec4 sum = vec4(0.0);
  for (int i = 0; i < pairs; i++) {
    vec2 pair = tent_pair(floor(middle - stride) + 2.0 * float(i), middle, stride);
    vec2 at = vec2(pair.x, pair.x * line.x + pixel.y - line.z);
    sum += pair.y * spikes_tap(light, light_size, light_texel, line.y > 0.5 ? at.yx : at);
  }
  return sum;
}

/* A level's outermost columns are empty, so a tap beyond them gives nothing too. */
vec4 spikes_in_row(sampler2D level, vec2 uv, float offset)
{
  return tap(level, vec2(uv.x - offset, uv.y)) + tap(level, vec2(uv.x + offset, uv.y));
}

/* [1, 3, 3, 1] / 8 */
vec4 spikes_down(vec2 pixel, sampler2D finer, vec2 finer_texel)
{
  vec2 middle = vec2(2.0 * pixel.x - SPIKES_MARGIN, pixel.y);
  return 0.5 * spikes_in_row(finer, middle * finer_texel, 0.75 * finer_texel.x);
}

/* `taps` holds the weights of three pairs, and then their offsets. */
vec4 spikes_octave(vec2 uv, vec2 pixel, vec2 texel, sampler2D level, mat4 taps, mat4 lines, vec4 steps)
{
  vec4 offsets = taps[3] * (texel.x * dot(steps, spikes_band(pixel.y, lines)));
  return taps[0] * spikes_in_row(level, uv, offsets.x) +
         taps[1] * spikes_in_row(level, uv, offsets.y) +
         taps[2] * spikes_in_row(level, uv, offsets.z);
}

vec4 spikes_up(vec4 octave, vec2 pixel, sampler2D coarser, vec2 coarser_texel)
{
  return octave + tap(coarser, vec2(0.5 * (pixel.x + SPIKES_MARGIN), pixel.y) * coarser_texel);
}

vec4 spikes_gather(vec4 total, vec2 pixel, sampler2D bands, vec2 bands_texel, mat4 lines,
                   float stride, const int count)
{
  for (int i = 0; i < count; i++) {
    vec2 at = lines[i].y > 0.5 ? pixel.yx : pixel;
    vec2 position = vec2(at.x / stride + SPIKES_MARGIN, at.y - lines[i].x * at.x + lines[i].z);
    total += tap(bands, position * bands_texel);
  }
  return total;
}
