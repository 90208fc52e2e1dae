/* Finds silhouettes in depth, and names the two sides of a pixel that lies on one.
 *
 * `depth` and `marks` come from lib/thin_lines.glsl, through `fx.outlines`. That depth has wires and
 * ink filled in. A mark's XY holds the offset to the pixel whose surface this one belongs to, and
 * whether no silhouette is near. Z is the foreground's coverage, where an outline's ink has made that
 * known; with depth layers, it is the ink's own. Until there is ink, the marks are two bytes, and Z
 * reads as 0. */

#include "lib/depth_layers.glsl"

#define SIDES_STEP 0.03 /* the smallest depth step of a silhouette, in `planar_unit` */

/* A mark's XY. Bytes hold offsets from -16 to 111, and half floats up to 400 each way. */
vec2 pack_mark(ivec2 offset, bool is_smooth)
{
  return (2.0 * vec2(offset + 16) + vec2(float(is_smooth), 0.0)) / 255.0;
}

ivec2 mark_offset(vec4 mark) { return ivec2(floor(127.5 * mark.xy - 15.75)); }

/* Whether no silhouette is near. Such a pixel has one side. */
bool mark_is_smooth(vec4 mark) { return fract(127.5 * mark.x + 0.25) > 0.5; }

ivec2 surface_pixel(sampler2D marks, ivec2 at)
{
  at = clamp(at, ivec2(0), textureSize(marks, 0) - 1);
  return at + mark_offset(texelFetch(marks, at, 0));
}

float seen_depth(sampler2D depth, ivec2 at) { return fetch_clamped(depth, at).r; }

/* Across, up, and the two diagonals, for an `index` from 0 to 3. */
ivec2 line_direction(int index) { return index < 2 ? ivec2(1 - index, index) : ivec2(1, 2 * index - 5); }

/* The range of depths among a pixel and its eight neighbors. */
struct DepthSpan {
  ivec2 nearest_at;
  ivec2 furthest_at;
  float nearest;
  float own;
  float furthest;
  bool is_broken; /* by a silhouette; a slope is not */
};

DepthSpan depth_span(sampler2D depth, sampler2D marks, ivec2 at)
{
  vec4 mark = texelFetch(marks, at, 0);
  float own = texelFetch(depth, at, 0).r;
  DepthSpan span;
  span.nearest_at = span.furthest_at = at;
  span.nearest = span.own = span.furthest = own;
  span.is_broken = false;
  if (!mark_is_smooth(mark)) {
    float bend = 0.0, well_behind = from_relative_depth(relative_depth(own) + 0.5);
    ivec2 last = textureSize(depth, 0) - 1;
    /* Thin ink may leave some background in a pixel that has none beside it. */
    for (int ring = 1; ring <= (mark.z > 0.0 && mark.z < 1.0 ? 2 : 1); ring++) {
      for (int axis = 0; axis < 4; axis++) {
        ivec2 offset = ring * line_direction(axis);
        float sum = -2.0 * planar_depth(own);
        for (int side = -1; side <= 1; side += 2) {
          ivec2 other_at = clamp(at + side * offset, ivec2(0), last);
          /* What lies along the border may be a wire, with its background two pixels in. */
          if (axis < 2 && any(notEqual(other_at, at + side * offset))) {
            ivec2 inner_at = clamp(at - 2 * side * offset, ivec2(0), last);
            other_at = seen_depth(depth, inner_at) > well_behind ? inner_at : other_at;
          }
          float other = texelFetch(depth, other_at, 0).r;
          span.nearest_at = other < span.nearest ? other_at : span.nearest_at;
          span.furthest_at = other > span.furthest ? other_at : span.furthest_at;
          span.nearest = min(span.nearest, other);
          span.furthest = max(span.furthest, other);
          sum += planar_depth(other);
        }
        bend = max(bend, abs(sum));
      }
    }
    span.is_broken = bend > SIDES_STEP * planar_unit(span.nearest);
  }
  return span;
}

/* A pixel's color in two parts that add up to it, with a pixel that has each part's depth. */
struct Sides {
  vec4 front;
  vec4 back;
  ivec2 front_at;
  ivec2 back_at;
  float share;    /* of the pixel that the front covers */
  vec2 depths;    /* of the front and the back */
  bool is_front;  /* the side that the pixel's own depth is on */
  ivec2 other_at; /* a pixel with the color of the other side, at most 3 away */
  float purity;   /* how much of that pixel's light is the other side's own */
  /* Each side's layers, with weights that add up to 1: either may hold two of the three. */
  vec3 layer_depths;
  vec3 front_weights;
  vec3 back_weights;
};

/* A pixel that is all front. */
Sides one_side(vec4 color, ivec2 at, float depth)
{
  Sides sides;
  sides.front = color;
  sides.back = vec4(0.0);
  sides.front_at = sides.back_at = sides.other_at = at;
  sides.is_front = true;
  sides.share = sides.purity = 1.0;
  sides.depths = vec2(depth);
  sides.layer_depths = vec3(depth);
  sides.front_weights = vec3(1.0, 0.0, 0.0);
  sides.back_weights = vec3(0.0, 1.0, 0.0);
  return sides;
}

bool is_nearer(sampler2D depth, ivec2 at, float planar) { return seen_depth(depth, at) < from_planar_depth(planar); }
