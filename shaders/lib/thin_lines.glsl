/* Fills in depth for thin lines that the image shows and the depth pass lacks: wires thinner than a
 * pixel, and Outline's ink. The results are the `marks` and the `depth` of lib/sides.glsl. */

#include "lib/sides.glsl"

#define WIRE_TILE 8
#define WIRE_GAP 24 /* the longest that is closed, in pixels */
#define WIRE_NONE 65000.0 /* a tile's depth where it has no wire; a half float holds it */

/* ---- Wires ----
 * Something thinner than a pixel is an even line in color, and a row of dashes in depth. */

vec4 wire_row(sampler2D depth, ivec2 at)
{
  return vec4(planar_depth(fetch_clamped(depth, at).r), planar_depth(fetch_clamped(depth, at + ivec2(1, 0)).r),
              planar_depth(fetch_clamped(depth, at + ivec2(2, 0)).r), planar_depth(fetch_clamped(depth, at + ivec2(3, 0)).r));
}

/* For four pixels and their neighbors: the planar depth of the nearest one-pixel ridge, and the step
 * that makes a silhouette less the largest bend in depth. */
vec2 wire_signs(vec4 before, vec4 own, vec4 after)
{
  vec4 least = SIDES_STEP * (is_orthographic() ? vec4(fx_frame.image.w) : -own);
  vec4 ridges = mix(own, vec4(FAR), lessThan(min(before, after) - own, least));
  vec4 slack = least - 2.0 * abs(before + after - 2.0 * own);
  return vec2(min(min3(ridges.xyz), ridges.w), min(min3(slack.xyz), slack.w));
}

/* A ridge's depth, rounded toward the camera by more than a half float will round it. */
float wire_tile_depth(float planar)
{
  float depth = min(from_planar_depth(planar), 0.9 * WIRE_NONE);
  return planar < FAR ? depth - 2e-3 * abs(depth) : WIRE_NONE;
}

/* The depths of a tile's nearest things that are one pixel high and one pixel wide, and whether it
 * holds a silhouette. */
vec4 wire_tiles(vec2 pixel, sampler2D depth)
{
  vec2 upward = vec2(FAR), across = vec2(FAR);
  vec4 left_before = vec4(0.0), right_before = vec4(0.0), left = vec4(0.0), right = vec4(0.0);
  for (int y = -1; y <= not_unrolled(WIRE_TILE); y++) {
    ivec2 at = WIRE_TILE * ivec2(pixel) + ivec2(0, y);
    vec4 left_next = wire_row(depth, at), right_next = wire_row(depth, at + ivec2(4, 0));
    if (y > 0) {
      float first = planar_depth(fetch_clamped(depth, at + ivec2(-1, -1)).r);
      float last = planar_depth(fetch_clamped(depth, at + ivec2(WIRE_TILE, -1)).r);
      upward = min(upward, wire_signs(left_before, left, left_next));
      upward = min(upward, wire_signs(right_before, right, right_next));
      across = min(across, wire_signs(vec4(first, left.xyz), left, vec4(left.yzw, right.x)));
      across = min(across, wire_signs(vec4(left.w, right.xyz), right, vec4(right.yzw, last)));
    }
    left_before = left;
    right_before = right;
    left = left_next;
    right = right_next;
  }
  return vec4(wire_tile_depth(upward.x), wire_tile_depth(across.x), float(min(upward.y, across.y) <= 0.0), 0.0);
}

/* Spreads the two depths over all tiles that a tile's pixels can reach. */
vec4 wire_tiles_around(vec2 pixel, sampler2D tiles)
{
  vec4 found = texelFetch(tiles, ivec2(pixel), 0);
  for (int i = 0; i < 25; i++) {
    found.xy = min(found.xy, fetch_clamped(tiles, ivec2(pixel) + ivec2(i % 5 - 2, i / 5 - 2)).xy);
  }
  return found;
}

bool wire_is_nearer(sampler2D depth, ivec2 at, float planar)
{
  return is_nearer(depth, at, planar) && is_inside(depth, at);
}

/* Follows a line in the picture, of `contrast` against `back`, to a pixel nearer than `planar`.
 * Gives the way there, and 2 if that is a dash, 1 for anything else or the border, 0 for nothing. */
ivec3 wire_follow(sampler2D source, sampler2D depth, ivec2 start, ivec2 ahead, vec4 back, vec4 contrast,
                  float planar)
{
  ivec2 at = start, aside = abs(ahead.yx);
  int end = 0;
  for (int i = 0; i < not_unrolled(WIRE_GAP); i++) {
    at += ahead;
    end = int(!is_inside(depth, at));
    ivec2 best = at;
    float strongest = 0.0;
    for (int side = -1; side <= 1; side++) {
      ivec2 other = at + side * aside;
      float strength = dot(fetch_clamped(source, other) - back, contrast) / dot(contrast, contrast);
      strength = wire_is_nearer(depth, other, planar) ? FAR : strength;
      best = strength > strongest ? other : best;
      strongest = max(strongest, strength);
    }
    at = best;
    if (end == 0 && strongest >= FAR) {
      end = wire_is_nearer(depth, at + aside, planar) || wire_is_nearer(depth, at - aside, planar) ? 1 : 2;
    }
    if (end > 0 || strongest < 0.4) {
      break;
    }
  }
  return ivec3(at - start, end);
}

/* If the pixel is the middle of a line that runs straight from a dash to something as near: the way
 * to that dash. Else zero. */
ivec2 wire_dash(sampler2D source, sampler2D depth, ivec2 at, ivec2 ahead, float planar)
{
  ivec2 aside = ahead.yx;
  vec4 left = fetch_clamped(source, at + (is_inside(depth, at - 2 * aside) ? -2 : 2) * aside);
  vec4 right = fetch_clamped(source, at + (is_inside(depth, at + 2 * aside) ? 2 : -2) * aside);
  vec4 back = 0.5 * (left + right);
  vec4 contrast = fetch_clamped(source, at) - back;
  float strength = dot(contrast, contrast);
  bool is_line = strength > max(dot(left - right, left - right), 1e-3 * dot(back.rgb, back.rgb));
  if (is_line) {
    for (int side = -1; side <= 1; side += 2) {
      float beside = dot(fetch_clamped(source, at + side * aside) - back, contrast);
      beside = is_inside(depth, at + side * aside) ? beside : 0.0;
      is_line = is_line && (side < 0 ? beside < strength : beside <= strength) &&
                !wire_is_nearer(depth, at + side * aside, planar) &&
                !wire_is_nearer(depth, at + 2 * side * aside, planar);
    }
  }
  ivec2 dash = ivec2(0);
  if (is_line) {
    ivec3 first = ivec3(0), second = ivec3(0);
    for (int side = -1; side <= 1 && is_line; side += 2) {
      first = second;
      second = wire_follow(source, depth, at, side * ahead, back, contrast, planar);
      is_line = second.z > 0;
    }
    vec2 a = vec2(first.xy), b = vec2(second.xy);
    dash = (first.z == second.z ? dot(a, a) < dot(b, b) : first.z > second.z) ? first.xy : second.xy;
    is_line = is_line && first.z + second.z > 2 && abs(a.x * b.y - a.y * b.x) < 1.1 * distance(a, b);
  }
  /* Further off, it would depend on where the tiles lie. */
  return is_line && max(abs(dash.x), abs(dash.y)) <= 2 * WIRE_TILE ? dash : ivec2(0);
}

/* @taps 100 */
vec2 wire_marks(vec2 pixel, sampler2D source, sampler2D depth, sampler2D tiles, out float filled)
{
  ivec2 at = ivec2(pixel);
  vec3 around = texelFetch(tiles, at / WIRE_TILE, 0).xyz;
  ivec2 dash = ivec2(0);
  filled = texelFetch(depth, at, 0).r;
  bool has_wires = min(around.x, around.y) < 0.95 * WIRE_NONE;
  if (has_wires) {
    float planar = planar_depth(filled);
    planar -= SIDES_STEP * (is_orthographic() ? fx_frame.image.w : max(-planar, 1e-6));
    /* Only a wire that is nearer than this pixel can lend it a depth. */
    vec2 is_hidden = step(min(from_planar_depth(planar), 0.95 * WIRE_NONE), around.xy);
    for (int axis = int(is_hidden.x); axis <= 1 - int(is_hidden.y) && all(equal(dash, ivec2(0))); axis++) {
      dash = wire_dash(source, depth, at, ivec2(1 - axis, axis), planar);
    }
    filled = seen_depth(depth, at + dash);
  }
  return pack_mark(dash, !has_wires && around.z <= 0.0);
}

/* For a frame with depth layers, which show its wires. */
vec2 no_marks(vec2 pixel) { return pack_mark(ivec2(0), false); }

/* ---- Ink ----
 * `ink` holds the offset to an edge, and how much of the pixel is drawn over for that edge. On a
 * silhouette it becomes a part of the nearer thing; unless it is so faint that the background shows. */
vec4 ink_marks(vec2 pixel, sampler2D source, sampler2D depth, sampler2D marks, sampler2D depth_layers,
               const bool has_layers, vec4 ink, float amount, float mask, out float filled)
{
  ivec2 at = ivec2(pixel);
  vec4 mark = texelFetch(marks, at, 0);
  ivec2 offset = mark_offset(mark);
  bool is_smooth = mark_is_smooth(mark);
  filled = texelFetch(depth, at, 0).r;
  if (ink.z > 0.0 && amount * mask >= 0.5) {
    DepthSpan edge = depth_span(depth, marks, clamp(ivec2(pixel + ink.xy), ivec2(0), textureSize(depth, 0) - 1));
    bool is_behind = edge.is_broken && 2.0 * planar_depth(filled) > planar_depth(edge.nearest) + planar_depth(edge.furthest);
    if (has_layers) {
      bool is_mixed = max3(layers_at(depth_layers, at).shares) < 0.999;
      mark.z = edge.is_broken || is_mixed ? mix(mark.z, 1.0, ink.z * amount * mask) : mark.z;
    }
    else if (edge.is_broken) {
      Sides sides = estimated_sides(source, depth, marks, at);
      float share = all(equal(sides.front_at, sides.back_at)) ? float(!is_behind) : sides.share;
      mark.z = mix(share, 1.0, ink.z * amount * mask);
      is_smooth = false;
    }
    if (is_behind) {
      offset = clamp(surface_pixel(marks, edge.nearest_at) - at, -400, 400);
      filled = edge.nearest;
    }
  }
  return vec4(pack_mark(offset, is_smooth), mark.z, 0.0);
}
