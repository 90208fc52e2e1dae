/* Outlines from depth and normals. Edges are found between pixels, and placed to a fraction of a
 * pixel by the image's anti-aliasing. Short straight strokes are fitted to them, and each pixel takes
 * its nearest stroke. For wide lines a jump flood finds that: Rong and Tan, "Jump Flooding in GPU with
 * Applications to Voronoi Diagram and Distance Transform" (2006).
 *
 * `borders` and `edges` describe the borders to a pixel's right and above it. In `borders`, each is a
 * byte for the strength of its line: positive for a crease, and negative for a gap in depth. In `edges`,
 * XY is each line's share of the full width, negative where the nearer side comes second, and ZW is how
 * far past each border the edge lies. A stroke is the offset to its middle, its direction as an angle,
 * and that share. */

#include "lib/pixel_index.glsl"
#include "lib/sides.glsl"

vec2 outline_pack_borders(vec2 strengths) { return (127.0 + round(127.0 * strengths)) / 255.0; }
vec2 outline_borders_at(sampler2D borders, ivec2 at)
{
  return (round(255.0 * texelFetch(borders, at, 0).xy) - 127.0) / 127.0;
}

/* The depths of the two pixels on each side of the border between `at` and `at + axis`. */
vec4 outline_depths(sampler2D depth, ivec2 at, ivec2 axis)
{
  return vec4(seen_depth(depth, at - axis), seen_depth(depth, at),
              seen_depth(depth, at + axis), seen_depth(depth, at + 2 * axis));
}

vec3 outline_steps(vec4 depths)
{
  vec4 planar = vec4(planar_depth(depths.x), planar_depth(depths.y), planar_depth(depths.z),
                     planar_depth(depths.w));
  return planar.yzw - planar.xyz;
}

float outline_taper(float depth, float fade_distance)
{
  return fade_distance > 0.0 ? clamp(1.0 - depth / fade_distance, 0.0, 1.0) : 1.0;
}

/* The size of a depth discontinuity. On a plane, a curve or a crease, the step across a border lies
 * between the steps beside it, so only the excess counts. */
float outline_gap(vec4 depths, bool has_before, bool has_after)
{
  vec3 steps = outline_steps(depths);
  steps.xz = vec2(has_before ? steps.x : steps.z, has_after ? steps.z : steps.x);
  float gap = abs(steps.y - clamp(steps.y, min(steps.x, steps.z), max(steps.x, steps.z)));
  return gap / planar_unit(min(depths.y, depths.z));
}

/* The foreground's coverage of a pixel, less what the pixel's depth claims (0 or 1). */
float outline_excess(sampler2D source, sampler2D depth, sampler2D marks, sampler2D depth_layers, bool has_layers,
                     ivec2 at)
{
  Sides sides = pixel_sides(source, depth, marks, depth_layers, has_layers, at);
  float middle = 0.5 * (planar_depth(sides.depths.x) + planar_depth(sides.depths.y));
  bool is_front = has_layers ? is_nearer(depth, at, middle) : sides.is_front;
  return sides.share < 1.0 || !has_layers ? sides.share - float(is_front) : 0.0;
}

/* X is how far the foreground reaches past the border between `at` and `at + axis`. The lines on
 * both sides of a wire thinner than a pixel merge, and Y is what that adds to their width. */
vec2 outline_past(sampler2D excess, ivec2 at, ivec2 axis, vec4 depths)
{
  if (depths.z < depths.y) {
    at += axis;
    axis = -axis;
    depths = depths.wzyx;
  }
  vec3 covered = vec3(fetch_clamped(excess, at - axis).r, 1.0 + fetch_clamped(excess, at).r,
                      fetch_clamped(excess, at + axis).r);
  vec3 steps = outline_steps(depths);
  if (-steps.x > 0.5 * steps.y) {
    float width = max(covered.x + covered.y + covered.z, 0.0);
    float middle = clamp((covered.z - covered.x) / (width + 0.01), -1.0, 1.0);
    float joined = width * (1.0 - smoothstep(0.75, 1.05, width));
    return vec2(middle - 0.5 + 0.5 * (width - joined), joined);
  }
  /* A blurred edge lies where its coverage passes a half. */
  float steepness = clamp(2.0 * (covered.y - covered.z), 0.02, 1.0);
  return vec2(clamp((covered.y + covered.z - 1.0) / steepness, -0.5, 0.5), 0.0);
}

/* How much of the step in `depths` the layers show over `span` pixels to each side of the border,
 * beyond their slope further out. */
float outline_shown(sampler2D depth_layers, ivec2 at, ivec2 axis, vec4 depths, int span)
{
  vec4 means = vec4(0.0), sky = vec4(0.0);
  for (int i = 0; i < 4; i++) {
    Layers layers = layers_at(depth_layers, at + (span + 1 + (i - 2) * (2 * span + 1)) * axis);
    means[i] = mean_depth(layers.depths, layers.shares);
    sky[i] = layers.shares.z;
  }
  vec3 steps = is_background(max(depths.y, depths.z)) ? sign(depths.z - depths.y) * (sky.yzw - sky.xyz) :
                                                        outline_steps(means) / outline_steps(depths).y;
  return steps.y - max(steps.x, steps.z);
}

/* Under the engine's blur, depth is an estimate, and has some steps that the scene has not. A true
 * one shows in the layers too: across the width of the blur, or for a wire within a pixel. */
float outline_confirmed(sampler2D depth_layers, ivec2 at, ivec2 axis, vec4 depths, float blur)
{
  float shown = outline_shown(depth_layers, at, axis, depths, 0);
  shown = max(shown, 0.4 * outline_shown(depth_layers, at, axis, depths, max(int(blur + 0.5), 1)));
  return smoothstep(0.02, 0.06, shown);
}

/* How strong a line the step in `depths` gets, from 0 to 1. */
float outline_gap_strength(sampler2D depth, ivec2 at, ivec2 axis, vec4 depths, float depth_threshold)
{
  float gap = outline_gap(depths, is_inside(depth, at - axis), is_inside(depth, at + 2 * axis));
  float strength = smoothstep(depth_threshold, 1.5 * depth_threshold, gap);
  if (is_background(max(depths.y, depths.z))) {
    strength = float(!is_background(min(depths.y, depths.z)));
  }
  return is_inside(depth, at + axis) ? strength : 0.0;
}

/* A normal in two channels, on an unfolded octahedron. No normal, as on the sky, lies outside it. */
vec2 outline_pack_normal(vec4 normal)
{
  float sum = abs(normal.x) + abs(normal.y) + abs(normal.z);
  vec3 on = normal.xyz / max(sum, 0.5);
  vec2 folded = (1.0 - abs(on.yx)) * (2.0 * step(0.0, on.xy) - 1.0);
  return sum < 0.5 ? vec2(2.0) : on.z < 0.0 ? folded : on.xy;
}

vec3 outline_normal(sampler2D faces, ivec2 at)
{
  vec2 stored = fetch_clamped(faces, at).xy;
  float z = 1.0 - abs(stored.x) - abs(stored.y);
  vec3 normal = vec3(stored - clamp(stored, min(z, 0.0), max(-z, 0.0)), z);
  return normal * (z < -2.0 ? 0.0 : inversesqrt(dot(normal, normal)));
}

/* How strong a crease a border is. One turns the normal within a pixel or two; a turn that goes on is
 * a curve. */
float outline_crease(sampler2D faces, ivec2 at, ivec2 axis, float crease_angle)
{
  vec3 here = outline_normal(faces, at), next = outline_normal(faces, at + axis);
  float chord = distance(here, next);
  if (chord <= 0.4 * crease_angle) {
    return 0.0;
  }
  float before = distance(outline_normal(faces, at - axis), here);
  float after = distance(next, outline_normal(faces, at + 2 * axis));
  vec3 turns = 2.0 * asin(min(0.5 * vec3(chord, max(before, after), min(before, after)), 1.0));
  float fold = turns.x < turns.y ? 0.0 : turns.x + turns.y - 2.0 * turns.z;
  return smoothstep(0.9 * crease_angle, 1.1 * crease_angle, fold);
}

/* The angle between the engine's normals at two places. It fades to `unknown` where the sky covers
 * one. */
float outline_turn(sampler2D normal, vec2 first, vec2 second, float unknown)
{
  vec3 from = tap(normal, first / buffer_size()).xyz, to = tap(normal, second / buffer_size()).xyz;
  vec2 lengths = max(vec2(length(from), length(to)), 1e-6);
  float chord = distance(from / lengths.x, to / lengths.y);
  return mix(unknown, 2.0 * asin(min(0.5 * chord, 1.0)), smoothstep(0.0, 0.4, min(lengths.x, lengths.y)));
}

vec2 outline_blur_span(vec2 axis, float blur) { return (1.5 + 1.5 * blur) * axis; }

/* For the pixels on both sides of a border: how much more the engine's normals have turned before
 * each than they turn after it. */
vec2 outline_turn_done(sampler2D normal, vec2 pixel, vec2 axis, float blur)
{
  vec2 span = outline_blur_span(axis, blur), next = pixel + axis;
  return vec2(outline_turn(normal, pixel - span, pixel, 0.0) - outline_turn(normal, pixel, pixel + span, 0.0),
              outline_turn(normal, next - span, next, 0.0) - outline_turn(normal, next, next + span, 0.0));
}

/* How strong a crease a border is under the engine's blur, where depth is too rough to place one. The
 * engine's own normals are smooth, and turn over the blur's width: the crease is where half of that
 * turn is done. They have bump too, so the `faces` must also turn. */
float outline_blurred_crease(sampler2D normal, sampler2D faces, vec2 pixel, vec2 axis, vec4 depths, float blur,
                             float crease_angle)
{
  vec2 span = outline_blur_span(axis, blur), next = pixel + axis, done = outline_turn_done(normal, pixel, axis, blur);
  if (done.x >= 0.0 || done.y < 0.0 || is_background(max(depths.y, depths.z))) {
    return 0.0;
  }
  float curve = min(outline_turn(normal, pixel - 2.0 * span, pixel - span, PI),
                    outline_turn(normal, next + span, next + 2.0 * span, PI));
  float fold = outline_turn(normal, pixel - span, next + span, 0.0) - 3.0 * curve;
  float faces_turn = distance(outline_normal(faces, ivec2(pixel - 2.0 * span)),
                              outline_normal(faces, ivec2(next + 2.0 * span)));
  return smoothstep(0.8 * crease_angle, 1.2 * crease_angle, fold) *
         smoothstep(0.1 * crease_angle, 0.3 * crease_angle, faces_turn);
}

/* Finds which borders get a line. Those of shadow catchers and holdouts, which are in depth but not in
 * the image, get none. `normal` and `blur` are read only if the frame `is_blurred`. */
/* @taps 270 + 60 * is_blurred */
vec2 outline_borders(vec2 pixel, sampler2D source, sampler2D depth, sampler2D marks, sampler2D depth_layers,
                     const bool has_layers, sampler2D faces, sampler2D normal, float blur, const bool is_blurred,
                     float depth_threshold, const bool use_creases, float crease_angle, float crease_width,
                     out float excess)
{
  ivec2 at = ivec2(pixel);
  excess = outline_excess(source, depth, marks, depth_layers, has_layers, at);
  vec2 strengths = vec2(0.0);
  for (int i = 0; i < 2; i++) {
    ivec2 axis = ivec2(1 - i, i);
    vec4 depths = outline_depths(depth, at, axis);
    float gap = outline_gap_strength(depth, at, axis, depths, depth_threshold), crease = 0.0;
    if (is_blurred && gap > 0.0) {
      gap *= outline_confirmed(depth_layers, at, axis, depths, blur);
    }
    if (use_creases && gap < crease_width) {
      crease = is_blurred ? outline_blurred_crease(normal, faces, pixel, vec2(axis), depths, blur, crease_angle) :
                            outline_crease(faces, at, axis, crease_angle);
    }
    strengths[i] = crease * crease_width > gap ? crease : -gap;
    if (strengths[i] != 0.0) {
      strengths[i] *= smoothstep(0.03, 0.12, max(texelFetch(source, at, 0).a, fetch_clamped(source, at + axis).a));
    }
  }
  return outline_pack_borders(strengths);
}

/* The widest share that a crease here may have. At corners and on tight curves, a few pixels pass for
 * a crease, so one is only as strong as the line that continues it through each ring of pixels from 2
 * out to `span`. A line that reaches the frame's border is taken to go on. */
float outline_support(sampler2D borders, sampler2D index, ivec2 at, int span, float crease_width)
{
  const vec4 inner_rings = vec4(1.0, 2.0, 3.0, 4.0), outer_rings = vec4(5.0, 6.0, 7.0, 8.0);
  vec4 inner = max(step(float(span) + 0.5, inner_rings), vec4(1.0, 0.0, 0.0, 0.0));
  vec4 outer = step(float(span) + 0.5, outer_rings);
  for (Walk walk = first_indexed(index, at, span); walk.bits != 0; walk = next_indexed(index, walk)) {
    ivec2 offset = walk_offset(walk);
    vec2 strengths = outline_borders_at(borders, at + offset), shares = max(-strengths, crease_width * strengths);
    float share = max(shares.x, shares.y), ring = float(max(abs(offset.x), abs(offset.y)));
    float ends = float(is_inside(borders, at + offset - 1) && is_inside(borders, at + offset + 1));
    inner = max(inner, share - max(ring - inner_rings, ends * (inner_rings - ring)));
    outer = max(outer, share - max(ring - outer_rings, ends * (outer_rings - ring)));
  }
  vec4 least = min(inner, outer);
  return min(min3(least.xyz), least.w);
}

/* How far past a border the two faces of a crease meet, by the step across it. */
float outline_crease_past(vec4 depths)
{
  vec3 steps = outline_steps(depths);
  float bend = steps.x - steps.z;
  return clamp((steps.y - steps.z) * bend / (bend * bend + 1e-30), 0.0, 1.0) - 0.5;
}

/* Gives the line of each border its width and its place. */
/* @taps 4 * span * span + 6 * span + 60 */
vec4 outline_edges(vec2 pixel, sampler2D borders, sampler2D index, sampler2D depth, sampler2D excess,
                   sampler2D normal, float blur, const bool is_blurred, int span, float width,
                   float depth_threshold, float crease_width, float fade_distance)
{
  ivec2 at = ivec2(pixel);
  vec2 strengths = outline_borders_at(borders, at);
  float support = max(strengths.x, strengths.y) > 0.0 ? outline_support(borders, index, at, span, crease_width) : 0.0;
  vec4 edges = vec4(0.0);
  for (int i = 0; i < 2; i++) {
    if (strengths[i] == 0.0) {
      continue;
    }
    ivec2 axis = ivec2(1 - i, i);
    vec4 depths = outline_depths(depth, at, axis);
    float crease = crease_width * strengths[i], gap = max(-strengths[i], 0.0);
    if (crease > 0.0 && !is_blurred) { /* A short crease leaves the faint gap that it has covered. */
      gap = min(outline_gap_strength(depth, at, axis, depths, depth_threshold), crease);
    }
    if (min(crease, support) > gap) {
      edges[i] = min(crease, support);
      edges[2 + i] = outline_crease_past(depths);
      if (is_blurred) {
        vec2 done = outline_turn_done(normal, pixel, vec2(axis), blur);
        edges[2 + i] = clamp(done.x / min(done.x - done.y, -1e-20), 0.0, 1.0) - 0.5;
      }
    }
    else if (gap > 0.0) {
      float facing = depths.z < depths.y ? -1.0 : 1.0;
      vec2 past = outline_past(excess, at, axis, depths);
      edges[i] = facing * gap * (1.0 + min(past.y / max(width, 1e-3), 1.0));
      edges[2 + i] = facing * past.x;
    }
    edges[i] *= outline_taper(min(depths.y, depths.z), fade_distance);
  }
  return edges;
}

/* Applies the source mask. A silhouette belongs to the foreground, and a crease to both its faces.
 * The mask's own edge is soft, so it is read one pixel further in, unless the foreground ends
 * there. */
vec4 outline_chosen(vec2 pixel, vec4 edges, sampler2D depth, sampler2D mask, float depth_threshold)
{
  ivec2 at = ivec2(pixel);
  for (int i = 0; i < 2; i++) {
    if (edges[i] == 0.0) {
      continue;
    }
    ivec2 axis = ivec2(1 - i, i);
    vec4 depths = outline_depths(depth, at, axis);
    vec3 steps = abs(outline_steps(depths));
    bool is_gap = is_background(max(depths.y, depths.z)) || outline_gap(depths, true, true) > depth_threshold;
    float first = fetch_clamped(mask, is_gap && steps.x > 0.5 * steps.y ? at : at - axis).r;
    float second = fetch_clamped(mask, is_gap && steps.z > 0.5 * steps.y ? at + axis : at + 2 * axis).r;
    edges[i] *= is_gap ? (depths.y < depths.z ? first : second) : max(first, second);
  }
  return edges;
}

/* A straight line through the edges nearby, by their principal axis. The stroke is this pixel's own
 * edge moved onto that line; at a corner or a crossing, where no line fits, it stays. */
/* @taps 8 * window * window + 10 * window + 14 */
vec4 outline_strokes(vec2 pixel, sampler2D edges, sampler2D index, float window)
{
  ivec2 at = ivec2(pixel);
  vec4 own = texelFetch(edges, at, 0);
  own.xy = abs(own.xy);
  if (own.x + own.y <= 0.0) {
    return vec4(0.0);
  }
  vec2 middle = (0.5 + own.zw) * own.xy / (own.x + own.y);
  /* The far side of a thin thing faces the other way, and belongs to another line. */
  vec2 facing = vec2(0.0);
  for (int i = 0; i < 9; i++) {
    ivec2 offset = ivec2(i % 3 - 1, i / 3 - 1);
    vec2 place = vec2(offset) - 0.5 * own.xy / (own.x + own.y);
    vec2 away = vec2(length(place + vec2(0.5, 0.0)), length(place + vec2(0.0, 0.5)));
    facing += max(1.3 - away, 0.0) * fetch_clamped(edges, at + offset).xy;
  }
  float total = 1e-6;
  vec2 mean = vec2(0.0), borders = vec2(0.0);
  vec3 moments = vec3(0.0);
  vec2 alike = sign(facing) * vec2(greaterThan(abs(facing), vec2(0.1 * length(facing))));
  for (Walk walk = first_indexed(index, at, int(window)); walk.bits != 0; walk = next_indexed(index, walk)) {
    ivec2 offset = walk_offset(walk);
    vec4 shares = texelFetch(edges, at + offset, 0);
    for (int i = 0; i < 2; i++) {
      vec2 place = vec2(offset) - middle;
      place[i] += 0.5 + shares[2 + i];
      float weight = max(shares[i] * alike[i], 0.0) * max(1.0 - dot(place, place) * (1.0 / (window * window)), 0.0);
      borders[i] += float(shares[i] != 0.0 && dot(place, place) < 7.0);
      total += weight;
      mean += weight * place;
      moments += (weight * place).xyx * place.xyy;
    }
  }
  /* A step in a shallow staircase is covered by the strokes beside it. */
  own.xy *= step(0.3 * (borders.x + borders.y), borders);
  if (own.x + own.y <= 0.0) {
    return vec4(0.0);
  }
  mean /= total;
  moments = moments / total - mean.xyx * mean.xyy;
  vec2 axis = vec2(moments.x - moments.y, 2.0 * moments.z);
  float angle = 0.5 * safe_atan(axis.y, axis.x + 1e-6);
  float straightness = smoothstep(0.6, 0.85, length(axis) / (moments.x + moments.y + 1e-6));
  /* At a wire's step both sides cancel, and the fit may run across the only border that is left. */
  if (dot(sign(own.xy), abs(vec2(sin(angle), cos(angle)))) < 0.2) {
    angle += 0.5 * PI;
    straightness = 0.0;
  }
  vec2 across = vec2(-sin(angle), cos(angle));
  vec2 kept = (0.5 + own.zw) * own.xy / (own.x + own.y);
  return vec4(kept + straightness * dot(middle + mean - kept, across) * across, angle, max(own.x, own.y));
}

/* The best stroke for a pixel so far, and how far outside its ink the pixel lies. */
struct NearestStroke {
  vec4 stroke;
  float outside;
};

NearestStroke outline_no_stroke()
{
  NearestStroke nearest;
  nearest.stroke = vec4(0.0);
  nearest.outside = FAR;
  return nearest;
}

/* Takes the stroke at `at + offset`, if its ink reaches further past `at`. */
NearestStroke outline_nearer(NearestStroke nearest, sampler2D strokes, ivec2 at, ivec2 offset, float radius)
{
  vec4 stroke = texelFetch(strokes, at + offset, 0);
  stroke.xy += vec2(offset);
  float outside = length(to_square(stroke.xy)) - stroke.w * radius;
  if (stroke.w > 0.0 && outside < nearest.outside) {
    nearest.stroke = stroke;
    nearest.outside = outside;
  }
  return nearest;
}

vec4 outline_jump_flood(vec2 pixel, sampler2D strokes, int jump, float radius)
{
  NearestStroke nearest = outline_no_stroke();
  ivec2 at = ivec2(pixel);
  for (int i = 0; i < 9; i++) {
    ivec2 other = clamp(at + jump * ivec2(i % 3 - 1, i / 3 - 1), ivec2(0), textureSize(strokes, 0) - 1);
    nearest = outline_nearer(nearest, strokes, at, other - at, radius);
  }
  return nearest.stroke;
}

/* A pixel's nearest stroke within `reach`. After a flood, it is the pixel's own. */
vec4 outline_nearest(sampler2D strokes, sampler2D index, ivec2 at, bool is_flooded, int reach, float radius)
{
  if (is_flooded) {
    return texelFetch(strokes, at, 0);
  }
  NearestStroke nearest = outline_no_stroke();
  for (Walk walk = first_indexed(index, at, reach); walk.bits != 0; walk = next_indexed(index, walk)) {
    nearest = outline_nearer(nearest, strokes, at, walk_offset(walk), radius);
  }
  return nearest.stroke;
}

/* XY is the offset to the stroke's nearest point. Z is its coverage of the pixel, if it is drawn at
 * least a pixel wide, and W the opacity that makes up for that width. */
vec4 outline_reach(vec4 stroke, float width)
{
  vec2 along = to_square(vec2(cos(stroke.z), sin(stroke.z))), offset = to_square(stroke.xy);
  offset -= along * clamp(dot(offset, along) / dot(along, along), -0.6, 0.6);
  float pixel_across = pixel_aspect() / length(along);
  float pixels = width * stroke.w / pixel_across;
  float within = clamp(0.5 * max(pixels, 1.0) + 0.5 - length(offset) / pixel_across, 0.0, 1.0);
  return vec4(offset, stroke.w > 0.0 && within > 1e-3 ? within : 0.0, min(pixels, 1.0));
}

/* The offset to the stroke, and the share of the pixel that is ink. Between two lines, both count. */
/* @taps 8 * reach * reach + 12 * reach + 4 */
vec4 outline_cover(vec2 pixel, sampler2D strokes, sampler2D index, const bool is_flooded, int reach, float radius,
                   float width)
{
  vec4 stroke = outline_nearest(strokes, index, ivec2(pixel), is_flooded, reach, radius);
  vec4 own = outline_reach(stroke, width);
  float opposite = 0.0;
  if (own.z > 0.0 && own.z < 1.0) {
    ivec2 away = -ivec2(round(to_pixels(own.xy) / max(length(to_pixels(own.xy)), 1e-6)));
    ivec2 at = clamp(ivec2(pixel) + away, ivec2(0), textureSize(strokes, 0) - 1);
    vec4 other = outline_nearest(strokes, index, at, is_flooded, reach, radius);
    other = outline_reach(other + vec4(vec2(at - ivec2(pixel)), 0.0, 0.0), width);
    opposite = dot(own.xy, other.xy) < -0.7 * length(own.xy) * length(other.xy) ? other.z : 0.0;
  }
  return vec4(stroke.xy, min(own.z + opposite, 1.0) * own.w, 0.0);
}

float outline_covered(vec4 ink) { return ink.z; }
vec4 outline_with_covered(vec4 ink, float covered) { return vec4(ink.xy, covered, 0.0); }

vec4 outline_ink(vec4 picture, vec4 ink, vec3 color, float lines_only, vec3 paper)
{
  vec4 under = mix(picture, vec4(paper, 1.0) * picture.a, lines_only);
  /* Light above white would shine through the soft rim and break the line up. All channels get one
   * ceiling, so that a sky which is shown as white does not turn to its hue there. */
  vec3 lowered = min(under.rgb, 1.0 / clamp(10.0 * ink.z, 1e-9, 1.0));
  return ink.z > 0.0 ? mix(vec4(lowered, under.a), vec4(color, 1.0), ink.z) : under;
}
