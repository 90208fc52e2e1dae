/* Edge unmixing: splits a pixel on a silhouette into its foreground (front) and background (back).
 *
 * Color is anti-aliased and depth is not, so such a pixel holds the light of two surfaces and the
 * depth of one. An effect that treats it as one surface draws a jagged halo. A final frame's depth
 * layers tell the coverage. Without them, as in a viewport, it is estimated. */

#include "lib/estimated_sides.glsl"
#include "lib/layered_sides.glsl"

/* @taps 250 */
Sides pixel_sides(sampler2D source, sampler2D depth, sampler2D marks, ivec2 at)
{
  if (has_layers(marks)) {
    return layered_sides(source, depth, marks, at);
  }
  return estimated_sides(source, depth, marks, at);
}

/* The foreground's coverage of a pixel, less what the pixel's depth claims (0 or 1). */
float excess_share(Sides sides, sampler2D depth, sampler2D marks, ivec2 at)
{
  float middle = 0.5 * (planar_depth(sides.depths.x) + planar_depth(sides.depths.y));
  bool is_front = has_layers(marks) ? is_nearer(depth, marks, at, middle) : sides.is_front;
  return sides.share < 1.0 || !has_layers(marks) ? sides.share - float(is_front) : 0.0;
}
