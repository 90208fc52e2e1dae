/* Downsampling of an image that is never stored; see pipeline/record/fused_downsample.py.
 *
 * The `main` of a function marked `@sums` loops over the `taps` pixels within `reach` of a texel's
 * middle. For each it computes `color`, and adds up what the function gives. `grid` holds the factor,
 * and then the margin in texels. `columns` is `taps.x` as a constant, or 0. */

#define BORDER_CLAMP 0
#define BORDER_MIRROR 1
#define BORDER_EMPTY 2

vec2 fused_middle(vec2 pixel, vec4 grid) { return (pixel - grid.zw) * grid.xy; }
vec2 fused_first(vec2 middle, vec2 reach) { return floor(middle - reach + 0.5) + 0.5; }
int fused_columns(const int columns, ivec2 taps) { return columns > 0 ? columns : taps.x; }

/* The pixel that stands for `place`, which may lie outside the image. */
vec2 fused_pixel(vec2 place, vec2 size, const int border)
{
  return clamp(border == BORDER_MIRROR ? size - abs(size - abs(place)) : place, vec2(0.5), size - 0.5);
}

/* @sums */
vec4 fused_trapezoid(vec4 color, vec2 color_size, vec2 tap_place, vec2 tap_offset, vec4 grid, vec2 reach,
                     ivec2 taps, const int columns, const int border, vec2 slope, float gain)
{
  vec2 weight = clamp((reach - abs(tap_offset)) * slope, 0.0, 1.0);
  if (border == BORDER_EMPTY) {
    weight *= step(0.0, min(tap_place, color_size - tap_place));
  }
  return (gain * weight.x * weight.y) * color;
}

/* The integral of a tent from its middle to `x`, in units of its reach. */
vec2 fused_tent_area(vec2 x)
{
  x = clamp(x, -1.0, 1.0);
  return x - 0.5 * x * abs(x);
}

/* Each pixel counts by its area under the tent, so at any factor flat stays flat and the sum is kept. */
/* @sums */
vec4 fused_tent_by_area(vec4 color, vec2 color_size, vec2 tap_offset, vec4 grid, vec2 reach, ivec2 taps,
                        const int columns, const int border, vec2 slope)
{
  vec2 weight = fused_tent_area((tap_offset + 0.5) * slope) - fused_tent_area((tap_offset - 0.5) * slope);
  return (weight.x * weight.y) * color;
}
