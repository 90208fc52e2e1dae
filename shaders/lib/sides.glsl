/* Edge unmixing: splits a pixel on a silhouette into its foreground (front) and background (back).
 *
 * Color is anti-aliased and depth is not, so such a pixel holds the light of two surfaces and the
 * depth of one. An effect that treats it as one surface draws a jagged halo. A final frame's depth
 * layers tell the coverage. Without them, as in a viewport, it is estimated.
 *
 * A pass gets `depth` and `marks` from `fx.outlines`. `sampler2D depth_layers` and `const bool
 * has_layers` are bound by their names, so its shader holds only the method that it needs. */

#include "lib/estimated_sides.glsl"
#include "lib/layered_sides.glsl"

/* @taps 250 */
Sides pixel_sides(sampler2D source, sampler2D depth, sampler2D marks, sampler2D depth_layers, bool has_layers,
                  ivec2 at)
{
  if (has_layers) {
    return layered_sides(source, depth, marks, depth_layers, at);
  }
  return estimated_sides(source, depth, marks, at);
}
