/* Estimates a pixel's two sides from the pure colors beside the silhouette, for a frame that has no
 * depth layers. */

#include "lib/silhouettes.glsl"

/* What depth alone tells of the front's shape around a pixel. */
struct FrontShape {
  float share;
  vec2 inward;
  vec2 along;   /* if it is a line: its direction, with the angle doubled */
  float count;  /* of the nine pixels; past the border they count only if all others do */
};

FrontShape front_shape(sampler2D depth, ivec2 at, float middle)
{
  FrontShape shape;
  shape.share = shape.count = 0.0;
  shape.inward = shape.along = vec2(0.0);
  float counted = 0.0;
  for (int i = 0; i < 9; i++) {
    ivec2 offset = ivec2(i % 3 - 1, i / 3 - 1);
    float is_near = float(is_nearer(depth, at + offset, middle));
    float weight = is_near * (offset.x == 0 ? 0.7 : 0.15) * (offset.y == 0 ? 0.7 : 0.15);
    shape.share += weight;
    float is_counted = float(is_inside(depth, at + offset));
    counted += is_counted;
    shape.count += is_counted * is_near;
    shape.inward += weight * vec2(offset);
    shape.along += is_near * vec2(offset.x * offset.x - offset.y * offset.y, offset.x * offset.y);
  }
  shape.count = shape.count >= counted ? 9.0 : shape.count;
  return shape;
}

/* The foreground's coverage: where `color` lies between `back` and `front`, kept near what the
 * silhouette's shape suggests. */
float front_share(vec4 color, vec4 front, vec4 back, float expected, float slack)
{
  vec4 contrast = front - back;
  float doubt = 1e-3 * abs(dot(front.rgb, back.rgb)) + 1e-12;
  float share = (dot(color - back, contrast) + doubt * expected) / (dot(contrast, contrast) + doubt);
  return clamp(share, max(expected - slack, 0.0), min(expected + slack, 1.0));
}

/* The share that a black front would need to darken `back` to `color`. No front needs less. */
float least_share(vec4 color, vec4 back)
{
  vec3 light = max(back.rgb, 0.0);
  return clamp(max3((light - color.rgb) / max(light, 0.1 * max3(light) + 1e-12)), 0.0, 1.0);
}

/* The foreground's part of `color`. The other side's part is estimated, and the pixel's own side
 * keeps the rest. */
vec4 front_part(vec4 color, vec4 other, float share, float purity, bool is_front)
{
  vec4 part = (is_front ? 1.0 - share : share) * vec4(purity * other.rgb, other.a);
  part = clamp(part, vec4(0.0), max(color, vec4(0.0)));
  return is_front ? color - part : part;
}

float brightness_at(sampler2D source, ivec2 at) { return max3(fetch_clamped(source, at).rgb); }

/* The brightest pixel up to 3 from `at` that lies beyond `planar`, or `best` if none is brighter. */
ivec2 brightest_behind(sampler2D source, sampler2D depth, ivec2 at, float planar, ivec2 best)
{
  float most = brightness_at(source, best);
  for (int y = -3; y <= not_unrolled(3); y++) {
    for (int x = -3; x <= 3; x++) {
      ivec2 tried = clamp(at + ivec2(x, y), ivec2(0), textureSize(depth, 0) - 1);
      float brightness = brightness_at(source, tried);
      if (brightness > most && !is_nearer(depth, tried, planar)) {
        most = brightness;
        best = tried;
      }
    }
  }
  return best;
}

/* Finds the background of a slit that depth misses, as between two leaves. It shows as a bright
 * ridge. */
DepthSpan through_slit(sampler2D source, sampler2D depth, ivec2 at, DepthSpan span)
{
  if (is_background(span.furthest)) {
    return span;
  }
  float beside = FAR;
  for (int axis = 0; axis < 4; axis++) {
    ivec2 offset = line_direction(axis);
    beside = min(beside, max(brightness_at(source, at - offset), brightness_at(source, at + offset)));
  }
  if (brightness_at(source, at) > 2.0 * beside) {
    float beyond = planar_depth(span.furthest) + 0.3 * planar_unit(span.furthest);
    ivec2 found = brightest_behind(source, depth, at, beyond, at);
    if (any(notEqual(found, at))) {
      span.furthest_at = found;
      span.furthest = seen_depth(depth, found);
    }
  }
  return span;
}

/* The planar depth that parts a pixel's two sides. Where three things meet, the one in the middle
 * goes with the brighter of the others. */
float parting_depth(sampler2D source, sampler2D marks, ivec2 at, DepthSpan span)
{
  float middle = 0.5 * (planar_depth(span.nearest) + planar_depth(span.furthest));
  float gap = planar_depth(span.furthest) - planar_depth(span.own);
  bool is_back_brighter = brightness_at(source, span.furthest_at) >= brightness_at(source, span.nearest_at);
  if (gap > 0.3 * planar_unit(span.own) && (is_back_brighter || texelFetch(marks, at, 0).z > 0.0)) {
    middle = max(middle, planar_depth(span.own) + 0.5 * gap);
  }
  return middle;
}

/* Divides a pixel at the planar depth `middle`. `inked` is the front's share if ink tells it, else 0. */
Sides divided_sides(sampler2D source, sampler2D depth, ivec2 at, DepthSpan span, float middle, bool is_front,
                    float inked)
{
  vec4 color = texelFetch(source, at, 0);
  Sides sides = one_side(color, at, span.own);
  sides.front_at = is_front ? at : span.nearest_at;
  sides.back_at = is_front ? span.furthest_at : at;
  sides.depths = is_front ? vec2(span.own, span.furthest) : vec2(span.nearest, span.own);
  sides.layer_depths = sides.depths.xyy;

  FrontShape shape = front_shape(depth, at, middle);
  vec2 inward = shape.inward;
  if (is_front && shape.share < 0.8 && length(shape.along) > 0.5) { /* across a thin line */
    float angle = 0.5 * safe_atan(shape.along.y, shape.along.x);
    vec2 across = vec2(-sin(angle), cos(angle));
    inward = dot(across, inward) < 0.0 ? -across : across;
    inward = is_inside(depth, at - ivec2(round(2.0 * inward))) ? inward : -inward;
  }
  inward = length(inward) > 1e-3 ? inward : vec2(sides.front_at - sides.back_at);
  ivec2 stride = ivec2(round(1.3 * normalize(inward)));

  /* Pure colors lie a pixel further from the edge. A texture may change there, so the back
   * is tried in three places, and the one that explains this pixel best is kept. */
  ivec2 inner = is_nearer(depth, at + stride, middle) ? at + stride : sides.front_at;
  inner = !is_front && is_nearer(depth, at + 2 * stride, middle) ? at + 2 * stride : inner;
  inner = clamp(inner, ivec2(0), textureSize(depth, 0) - 1);
  vec4 front = texelFetch(source, inner, 0);
  float solidity = clamp((front_shape(depth, inner, middle).count - 5.0) / 3.0, 0.0, 1.0);
  solidity = is_inside(depth, inner + stride) ? solidity : 0.0;
  float least_error = 1e38, most = brightness_at(source, sides.back_at);
  ivec2 outer = at, brightest = sides.back_at;
  for (int along = -1; along <= not_unrolled(1); along++) {
    ivec2 tried = at - (is_front ? 2 : 1) * stride + along * ivec2(-stride.y, stride.x);
    tried = is_nearer(depth, tried, middle) ? sides.back_at : tried;
    vec4 back = fetch_clamped(source, tried);
    float share = front_share(color, front, back, shape.share, 1.0 - 0.55 * solidity);
    brightest = max3(back.rgb) > most ? tried : brightest;
    most = max(most, max3(back.rgb));
    vec4 miss = color - mix(back, front, share);
    /* The margin keeps rounding from deciding between two good fits. */
    float margin = 1e-4 * dot(color, color) * float(along + 3);
    float error = along == 0 ? dot(miss, miss) : 4.0 * dot(miss, miss) + margin;
    if (error < least_error) {
      least_error = error;
      outer = tried;
      sides.share = share;
    }
  }

  /* A wire or a corner has no pure pixel, and nothing tells a thin black one from a wide gray one.
   * Light that could be the background's counts as that, or it would shine where an effect has
   * taken the background away. */
  bool is_too_dark = solidity < 1.0 && brightness_at(source, outer) < max3(color.rgb);
  outer = inked > 0.0 || is_too_dark ? brightest : outer;
  /* Amid leaves the back has no pure pixel either, and the brightest comes nearest to one. */
  if (front_shape(depth, outer, middle).count > 1.5) {
    outer = brightest_behind(source, depth, at, middle, outer);
    solidity = 0.0;
  }
  vec4 back = fetch_clamped(source, outer);
  float could_be_back = smoothstep(1.5, 3.0, 3.0 * max3(back.rgb) / max(max3(front.rgb), 1e-12));
  float darkening = least_share(front, back);
  float cover = max(mix(1.0, solidity, could_be_back), darkening);
  if (cover < 1.0) {
    float least = min(least_share(color, back), is_front ? 1.0 : 1.5 * darkening);
    sides.share = max(sides.share * cover, least);
    float own_light = max3(front.rgb - (1.0 - cover) * back.rgb) / max(cover, 1e-3);
    sides.purity = is_front ? 1.0 : clamp(own_light / max(max3(front.rgb), 1e-12), 0.0, 1.0);
  }
  sides.share = inked > 0.0 ? inked : sides.share;
  sides.is_front = is_front;
  sides.other_at = is_front ? outer : inner;
  sides.front = front_part(color, is_front ? back : front, sides.share, sides.purity, is_front);
  sides.back = color - sides.front;
  return sides;
}

/* @taps 150 */
Sides estimated_sides(sampler2D source, sampler2D depth, sampler2D marks, ivec2 at)
{
  DepthSpan span = depth_span(depth, marks, at);
  float middle = 0.0, inked = 0.0;
  bool is_front = true, is_divided = false;
  if (span.is_broken) {
    span = through_slit(source, depth, at, span);
    middle = parting_depth(source, marks, at, span);
    is_front = span.own < from_planar_depth(middle);
    inked = texelFetch(marks, is_front ? at : span.nearest_at, 0).z;
    is_divided = inked <= 0.0 || (is_front && inked < 1.0);
  }
  /* The short case comes last, or Intel's compiler holds its result in registers through the long one. */
  return is_divided ? divided_sides(source, depth, at, span, middle, is_front, inked) :
                      one_side(texelFetch(source, at, 0), at, span.own);
}
