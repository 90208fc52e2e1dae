/* Outlines from depth and normals. Edges are found between pixels, and placed to a fraction of a
 * pixel by the image's anti-aliasing. Short straight strokes are fitted to them, and a jump flood
 * finds each pixel's nearest stroke: Rong and Tan, "Jump Flooding in GPU with Applications to
 * Voronoi Diagram and Distance Transform" (2006).
 *
 * `edges` describes the borders to a pixel's right and above it. XY is each line's share of the
 * full width, negative where the nearer side comes second. ZW is how far past each border the edge
 * lies. A stroke is the offset to its middle, its direction as an angle, and that share. */

#include "lib/sides.glsl"

/* The depths of the two pixels on each side of the border between `at` and `at + axis`. */
vec4 outline_depths(sampler2D depth, sampler2D marks, ivec2 at, ivec2 axis)
{
  return vec4(seen_depth(depth, marks, at - axis), seen_depth(depth, marks, at),
              seen_depth(depth, marks, at + axis), seen_depth(depth, marks, at + 2 * axis));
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
float outline_excess(vec2 pixel, sampler2D source, sampler2D depth, sampler2D marks, sampler2D depth_layers,
                     const bool has_layers)
{
  ivec2 at = ivec2(pixel);
  Sides sides = pixel_sides(source, depth, marks, depth_layers, has_layers, at);
  float middle = 0.5 * (planar_depth(sides.depths.x) + planar_depth(sides.depths.y));
  bool is_front = has_layers ? is_nearer(depth, marks, at, middle) : sides.is_front;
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

vec4 outline_edges(vec2 pixel, sampler2D depth, sampler2D marks, vec2 depth_size, sampler2D excess,
                   float width, float depth_threshold, float fade_distance)
{
  vec4 edges = vec4(0.0);
  for (int i = 0; i < 2; i++) {
    vec4 depths = outline_depths(depth, marks, ivec2(pixel), ivec2(1 - i, i));
    float gap = outline_gap(depths, pixel[i] > 1.0, pixel[i] < depth_size[i] - 2.0);
    float share = smoothstep(depth_threshold, 1.5 * depth_threshold, gap);
    if (is_background(depths.y) || is_background(depths.z)) {
      share = float(is_background(depths.y) != is_background(depths.z));
    }
    share *= float(pixel[i] < depth_size[i] - 1.0);
    float facing = depths.z < depths.y ? -1.0 : 1.0;
    edges[i] = facing * share * outline_taper(min(depths.y, depths.z), fade_distance);
    if (share > 0.0) {
      vec2 past = outline_past(excess, ivec2(pixel), ivec2(1 - i, i), depths);
      edges[2 + i] = facing * past.x;
      edges[i] *= 1.0 + min(past.y / max(width, 1e-3), 1.0);
    }
  }
  return edges;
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
vec4 outline_confirmed(vec2 pixel, vec4 edges, sampler2D depth, sampler2D marks, sampler2D depth_layers, float blur)
{
  for (int i = 0; i < 2; i++) {
    if (edges[i] != 0.0) {
      ivec2 at = ivec2(pixel), axis = ivec2(1 - i, i);
      vec4 depths = outline_depths(depth, marks, at, axis);
      float shown = outline_shown(depth_layers, at, axis, depths, 0);
      shown = max(shown, 0.4 * outline_shown(depth_layers, at, axis, depths, max(int(blur + 0.5), 1)));
      edges[i] *= smoothstep(0.02, 0.06, shown);
    }
  }
  return edges;
}

vec3 outline_normal(sampler2D normal, ivec2 at)
{
  vec3 stored = fetch_clamped(normal, at).xyz;
  return stored * inversesqrt(max(dot(stored, stored), 1e-12));
}

/* Adds creases. A crease turns the normal within a pixel or two; a turn that goes on is a curve. */
vec4 outline_creases(vec2 pixel, vec4 edges, sampler2D depth, sampler2D marks, sampler2D normal,
                     float crease_angle, float crease_width, float fade_distance)
{
  ivec2 at = ivec2(pixel);
  for (int i = 0; i < 2; i++) {
    ivec2 axis = ivec2(1 - i, i);
    vec3 here = outline_normal(normal, at);
    vec3 next = outline_normal(normal, at + axis);
    float chord = distance(here, next);
    if (chord > 0.4 * crease_angle) {
      float before = distance(outline_normal(normal, at - axis), here);
      float after = distance(next, outline_normal(normal, at + 2 * axis));
      vec3 turns = 2.0 * asin(min(0.5 * vec3(chord, max(before, after), min(before, after)), 1.0));
      float fold = turns.x < turns.y ? 0.0 : turns.x + turns.y - 2.0 * turns.z;
      vec4 depths = outline_depths(depth, marks, at, axis);
      float share = smoothstep(0.9 * crease_angle, 1.1 * crease_angle, fold) * crease_width;
      share *= outline_taper(min(depths.y, depths.z), fade_distance);
      if (share > abs(edges[i])) { /* The two faces meet where the step across the border says. */
        vec3 steps = outline_steps(depths);
        float bend = steps.x - steps.z;
        edges[i] = share;
        edges[2 + i] = clamp((steps.y - steps.z) * bend / (bend * bend + 1e-30), 0.0, 1.0) - 0.5;
      }
    }
  }
  return edges;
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

/* Adds creases under the engine's blur, where depth is too rough to place them. The engine's own
 * normals are smooth, and turn over the blur's width: the crease is where half of that turn is done.
 * They have bump too, so the `faces` must also turn. */
/* @taps 80 */
vec4 outline_blurred_creases(vec2 pixel, vec4 edges, sampler2D depth, sampler2D marks, sampler2D normal,
                             sampler2D faces, float blur, float crease_angle, float crease_width,
                             float fade_distance)
{
  for (int i = 0; i < 2; i++) {
    vec2 axis = vec2(1 - i, i), span = (1.5 + 1.5 * blur) * axis, next = pixel + axis;
    vec2 done = vec2(outline_turn(normal, pixel - span, pixel, 0.0) - outline_turn(normal, pixel, pixel + span, 0.0),
                     outline_turn(normal, next - span, next, 0.0) - outline_turn(normal, next, next + span, 0.0));
    vec2 depths = outline_depths(depth, marks, ivec2(pixel), ivec2(axis)).yz;
    if (done.x < 0.0 && done.y >= 0.0 && !is_background(max(depths.x, depths.y))) {
      float curve = min(outline_turn(normal, pixel - 2.0 * span, pixel - span, PI),
                        outline_turn(normal, next + span, next + 2.0 * span, PI));
      float fold = outline_turn(normal, pixel - span, next + span, 0.0) - 3.0 * curve;
      float faces_turn = distance(outline_normal(faces, ivec2(pixel - 2.0 * span)),
                                  outline_normal(faces, ivec2(next + 2.0 * span)));
      float share = crease_width * smoothstep(0.8 * crease_angle, 1.2 * crease_angle, fold);
      share *= smoothstep(0.1 * crease_angle, 0.3 * crease_angle, faces_turn);
      share *= outline_taper(min(depths.x, depths.y), fade_distance);
      if (share > abs(edges[i])) {
        edges[i] = share;
        edges[2 + i] = done.x / (done.x - done.y) - 0.5;
      }
    }
  }
  return edges;
}

/* Removes short creases: at corners and on tight curves, a few pixels pass for one. A crease is
 * only as strong as the line that continues it through each ring of pixels out to `span`. */
/* @taps 4 * span * span + 4 * span */
vec4 outline_long_creases(vec2 pixel, vec4 gaps, sampler2D folded, int span)
{
  ivec2 at = ivec2(pixel);
  vec4 own = texelFetch(folded, at, 0);
  if (own.x == gaps.x && own.y == gaps.y) {
    return own;
  }
  float support = 1.0;
  for (int ring = 2; ring <= span && support > 0.0; ring++) {
    vec2 most = vec2(0.0);
    for (int i = -ring; i < ring; i++) {
      most = max(most, abs(fetch_clamped(folded, at + ivec2(i, -ring)).xy));
      most = max(most, abs(fetch_clamped(folded, at + ivec2(ring, i)).xy));
      most = max(most, abs(fetch_clamped(folded, at + ivec2(-i, ring)).xy));
      most = max(most, abs(fetch_clamped(folded, at + ivec2(-ring, -i)).xy));
    }
    support = min(support, max(most.x, most.y));
  }
  for (int i = 0; i < 2; i++) {
    bool is_kept = own[i] != gaps[i] && support > abs(gaps[i]);
    own[i] = is_kept ? min(own[i], support) : gaps[i];
    own[2 + i] = is_kept ? own[2 + i] : gaps[2 + i];
  }
  return own;
}

/* Applies the source mask. A silhouette belongs to the foreground, and a crease to both its faces.
 * The mask's own edge is soft, so it is read one pixel further in, unless the foreground ends
 * there. */
vec4 outline_chosen(vec2 pixel, vec4 edges, sampler2D depth, sampler2D marks, sampler2D mask,
                    float depth_threshold)
{
  ivec2 at = ivec2(pixel);
  for (int i = 0; i < 2; i++) {
    if (edges[i] == 0.0) {
      continue;
    }
    ivec2 axis = ivec2(1 - i, i);
    vec4 depths = outline_depths(depth, marks, at, axis);
    vec3 steps = abs(outline_steps(depths));
    bool is_gap = is_background(max(depths.y, depths.z)) || outline_gap(depths, true, true) > depth_threshold;
    float first = fetch_clamped(mask, is_gap && steps.x > 0.5 * steps.y ? at : at - axis).r;
    float second = fetch_clamped(mask, is_gap && steps.z > 0.5 * steps.y ? at + axis : at + 2 * axis).r;
    edges[i] *= is_gap ? (depths.y < depths.z ? first : second) : max(first, second);
  }
  return edges;
}

/* Removes the edges of shadow catchers and holdouts, which are in depth but not in the image. */
vec4 outline_visible(vec2 pixel, vec4 edges, sampler2D source)
{
  ivec2 at = ivec2(pixel);
  vec2 next = vec2(fetch_clamped(source, at + ivec2(1, 0)).a, fetch_clamped(source, at + ivec2(0, 1)).a);
  return vec4(edges.xy * smoothstep(0.03, 0.12, max(next, texelFetch(source, at, 0).a)), edges.zw);
}

/* A straight line through the edges nearby, by their principal axis. The stroke is this pixel's own
 * edge moved onto that line; at a corner or a crossing, where no line fits, it stays. */
/* @taps 8 * window * window + 8 * window + 12 */
vec4 outline_strokes(vec2 pixel, sampler2D edges, vec2 edges_size, float window)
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
  ivec2 low = max(-ivec2(window), -at);
  ivec2 high = min(ivec2(window), ivec2(edges_size) - 1 - at);
  for (int y = low.y; y <= high.y; y++) {
    for (int x = low.x; x <= high.x; x++) {
      vec4 shares = texelFetch(edges, at + ivec2(x, y), 0);
      for (int i = 0; i < 2; i++) {
        vec2 place = vec2(x, y) + (0.5 + shares[2 + i]) * vec2(1 - i, i) - middle;
        bool is_alike = sign(shares[i]) * facing[i] > 0.1 * length(facing);
        float weight = float(is_alike) * abs(shares[i]) * max(1.0 - dot(place, place) / (window * window), 0.0);
        borders[i] += float(shares[i] != 0.0 && dot(place, place) < 7.0);
        total += weight;
        mean += weight * place;
        moments += weight * place.xyx * place.xyy;
      }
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

/* One step of the jump flood: keeps the stroke whose ink reaches furthest past this pixel. */
vec4 outline_jump_flood(vec2 pixel, sampler2D strokes, vec2 strokes_size, int jump, float radius)
{
  vec4 best = vec4(0.0);
  float least = FAR;
  for (int i = 0; i < 9; i++) {
    ivec2 at = clamp(ivec2(pixel) + jump * ivec2(i % 3 - 1, i / 3 - 1), ivec2(0), ivec2(strokes_size) - 1);
    vec4 stroke = texelFetch(strokes, at, 0);
    stroke.xy += vec2(at - ivec2(pixel));
    float outside = length(to_square(stroke.xy)) - stroke.w * radius;
    if (stroke.w > 0.0 && outside < least) {
      least = outside;
      best = stroke;
    }
  }
  return best;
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
vec4 outline_cover(vec2 pixel, sampler2D strokes, float width)
{
  vec4 stroke = texelFetch(strokes, ivec2(pixel), 0);
  vec4 own = outline_reach(stroke, width);
  float opposite = 0.0;
  if (own.z > 0.0 && own.z < 1.0) {
    ivec2 away = -ivec2(round(to_pixels(own.xy) / max(length(to_pixels(own.xy)), 1e-6)));
    ivec2 at = clamp(ivec2(pixel) + away, ivec2(0), textureSize(strokes, 0) - 1);
    vec4 other = outline_reach(texelFetch(strokes, at, 0) + vec4(vec2(at - ivec2(pixel)), 0.0, 0.0), width);
    opposite = dot(own.xy, other.xy) < -0.7 * length(own.xy) * length(other.xy) ? other.z : 0.0;
  }
  return vec4(stroke.xy, min(own.z + opposite, 1.0) * own.w, 0.0);
}

vec4 outline_ink(vec4 picture, vec4 ink, vec3 color, float lines_only, vec3 paper)
{
  vec4 under = mix(picture, vec4(paper, 1.0) * picture.a, lines_only);
  /* Light above white would shine through the soft rim and break the line up. All channels get one
   * ceiling, so that a sky which is shown as white does not turn to its hue there. */
  vec3 lowered = min(under.rgb, 1.0 / clamp(10.0 * ink.z, 1e-9, 1.0));
  return ink.z > 0.0 ? mix(vec4(lowered, under.a), vec4(color, 1.0), ink.z) : under;
}
