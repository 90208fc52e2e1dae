/* Edge unmixing: splits a pixel on a silhouette into its foreground (front) and background (back).
 *
 * Color is anti-aliased and depth is not, so such a pixel holds the light of two surfaces and the
 * depth of one. An effect that treats it as one surface draws a jagged halo. A final frame's depth
 * layers tell the coverage. Without them, as in a viewport, `pixel_sides` estimates it from the pure
 * colors on both sides.
 *
 * `marks` comes from lib/thin_lines.glsl, through `fx.outlines`. XY is the offset to the pixel
 * whose depth and motion hold for this one. Z is the foreground's coverage, where an outline's ink
 * has made that known; with depth layers, it is the ink's own. W is 1 where no silhouette is near,
 * and negative with depth layers. */

#include "lib/depth_layers.glsl"

#define SIDES_STEP 0.03 /* the smallest depth step of a silhouette, in `planar_unit` */

ivec2 surface_pixel(sampler2D marks, ivec2 at)
{
  at = clamp(at, ivec2(0), textureSize(marks, 0) - 1);
  return at + ivec2(texelFetch(marks, at, 0).xy);
}

float seen_depth(sampler2D depth, sampler2D marks, ivec2 at)
{
  return texelFetch(depth, surface_pixel(marks, at), 0).r;
}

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
  float own = texelFetch(depth, at + ivec2(mark.xy), 0).r;
  DepthSpan span;
  span.nearest_at = span.furthest_at = at;
  span.nearest = span.own = span.furthest = own;
  span.is_broken = false;
  if (mark.w <= 0.0) {
    float bend = 0.0;
    ivec2 last = textureSize(depth, 0) - 1;
    /* Thin ink may leave some background in a pixel that has none beside it. */
    for (int i = 0; i < (mark.z > 0.0 && mark.z < 1.0 ? 8 : 4); i++) {
      int axis = i & 3;
      ivec2 offset = (1 + (i >> 2)) * (axis < 2 ? ivec2(1 - axis, axis) : ivec2(1, 2 * axis - 5));
      float sum = -2.0 * planar_depth(own);
      for (int side = -1; side <= 1; side += 2) {
        ivec2 other_at = clamp(at + side * offset, ivec2(0), last);
        float other = seen_depth(depth, marks, other_at);
        /* What lies along the border may be a wire, with its background two pixels in. */
        if (axis < 2 && any(notEqual(other_at, at + side * offset))) {
          ivec2 inner_at = clamp(at - 2 * side * offset, ivec2(0), last);
          float inner = seen_depth(depth, marks, inner_at);
          bool is_behind = relative_depth(inner) - relative_depth(own) > 0.5;
          other_at = is_behind ? inner_at : other_at;
          other = is_behind ? inner : other;
        }
        span.nearest_at = other < span.nearest ? other_at : span.nearest_at;
        span.furthest_at = other > span.furthest ? other_at : span.furthest_at;
        span.nearest = min(span.nearest, other);
        span.furthest = max(span.furthest, other);
        sum += planar_depth(other);
      }
      bend = max(bend, abs(sum));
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

bool is_nearer(sampler2D depth, sampler2D marks, ivec2 at, float planar)
{
  return planar_depth(seen_depth(depth, marks, at)) < planar;
}

/* What depth alone tells of the front's shape around a pixel. */
struct FrontShape {
  float share;
  vec2 inward;
  vec2 along;   /* if it is a line: its direction, with the angle doubled */
  float count;  /* of the nine pixels; past the border they count only if all others do */
};

FrontShape front_shape(sampler2D depth, sampler2D marks, ivec2 at, float middle)
{
  FrontShape shape;
  shape.share = shape.count = 0.0;
  shape.inward = shape.along = vec2(0.0);
  float counted = 0.0;
  for (int i = 0; i < 9; i++) {
    ivec2 offset = ivec2(i % 3 - 1, i / 3 - 1);
    float is_near = float(is_nearer(depth, marks, at + offset, middle));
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
ivec2 brightest_behind(sampler2D source, sampler2D depth, sampler2D marks, ivec2 at, float planar, ivec2 best)
{
  float most = brightness_at(source, best);
  /* A bound that the compiler can't see keeps the loop rolled up. */
  for (int i = 0; i < (most > -FAR ? 49 : 0); i++) {
    ivec2 tried = clamp(at + ivec2(i % 7 - 3, i / 7 - 3), ivec2(0), textureSize(depth, 0) - 1);
    float brightness = brightness_at(source, tried);
    if (brightness > most && !is_nearer(depth, marks, tried, planar)) {
      most = brightness;
      best = tried;
    }
  }
  return best;
}

/* Finds the background of a slit that depth misses, as between two leaves. It shows as a bright
 * ridge. */
DepthSpan through_slit(sampler2D source, sampler2D depth, sampler2D marks, ivec2 at, DepthSpan span)
{
  float beside = FAR;
  for (int axis = 0; axis < 4; axis++) {
    ivec2 offset = axis < 2 ? ivec2(1 - axis, axis) : ivec2(1, 2 * axis - 5);
    beside = min(beside, max(brightness_at(source, at - offset), brightness_at(source, at + offset)));
  }
  if (brightness_at(source, at) > 2.0 * beside && !is_background(span.furthest)) {
    float beyond = planar_depth(span.furthest) + 0.3 * planar_unit(span.furthest);
    ivec2 found = brightest_behind(source, depth, marks, at, beyond, at);
    if (any(notEqual(found, at))) {
      span.furthest_at = found;
      span.furthest = seen_depth(depth, marks, found);
    }
  }
  return span;
}

/* @taps 150 */
Sides estimated_sides(sampler2D source, sampler2D depth, sampler2D marks, ivec2 at)
{
  vec4 color = texelFetch(source, at, 0);
  DepthSpan span = depth_span(depth, marks, at);
  Sides sides = one_side(color, at, span.own);
  if (span.is_broken) {
    span = through_slit(source, depth, marks, at, span);
    float middle = 0.5 * (planar_depth(span.nearest) + planar_depth(span.furthest));
    /* Where three things meet, the one in the middle goes with the brighter of the others. */
    float gap = planar_depth(span.furthest) - planar_depth(span.own);
    bool is_back_brighter = brightness_at(source, span.furthest_at) >= brightness_at(source, span.nearest_at);
    if (gap > 0.3 * planar_unit(span.own) && (is_back_brighter || texelFetch(marks, at, 0).z > 0.0)) {
      middle = max(middle, planar_depth(span.own) + 0.5 * gap);
    }
    bool is_front = is_nearer(depth, marks, at, middle);
    float inked = texelFetch(marks, is_front ? at : span.nearest_at, 0).z;
    if (inked > 0.0 && (!is_front || inked >= 1.0)) {
      return sides;
    }
    sides.front_at = is_front ? at : span.nearest_at;
    sides.back_at = is_front ? span.furthest_at : at;
    sides.depths = is_front ? vec2(span.own, span.furthest) : vec2(span.nearest, span.own);
    sides.layer_depths = sides.depths.xyy;

    FrontShape shape = front_shape(depth, marks, at, middle);
    vec2 inward = shape.inward;
    if (is_front && shape.share < 0.8 && length(shape.along) > 0.5) { /* across a thin line */
      float angle = 0.5 * atan(shape.along.y, shape.along.x);
      vec2 across = vec2(-sin(angle), cos(angle));
      inward = dot(across, inward) < 0.0 ? -across : across;
      inward = is_inside(depth, at - ivec2(round(2.0 * inward))) ? inward : -inward;
    }
    inward = length(inward) > 1e-3 ? inward : vec2(sides.front_at - sides.back_at);
    ivec2 stride = ivec2(round(1.3 * normalize(inward)));

    /* Pure colors lie a pixel further from the edge. A texture may change there, so the back
     * is tried in three places, and the one that explains this pixel best is kept. */
    ivec2 inner = is_nearer(depth, marks, at + stride, middle) ? at + stride : sides.front_at;
    inner = !is_front && is_nearer(depth, marks, at + 2 * stride, middle) ? at + 2 * stride : inner;
    inner = clamp(inner, ivec2(0), textureSize(depth, 0) - 1);
    vec4 front = texelFetch(source, inner, 0);
    float solidity = clamp((front_shape(depth, marks, inner, middle).count - 5.0) / 3.0, 0.0, 1.0);
    solidity = is_inside(depth, inner + stride) ? solidity : 0.0;
    float least_error = 1e38;
    ivec2 outer = at, brightest = sides.back_at;
    for (int along = -1; along <= 1; along++) {
      ivec2 tried = at - (is_front ? 2 : 1) * stride + along * ivec2(-stride.y, stride.x);
      tried = is_nearer(depth, marks, tried, middle) ? sides.back_at : tried;
      vec4 back = fetch_clamped(source, tried);
      float share = front_share(color, front, back, shape.share, 1.0 - 0.55 * solidity);
      brightest = max3(back.rgb) > brightness_at(source, brightest) ? tried : brightest;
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
    if (front_shape(depth, marks, outer, middle).count > 1.5) {
      outer = brightest_behind(source, depth, marks, at, middle, outer);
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
  }
  return sides;
}

/* ---- With depth layers ---- */

/* A pixel's layers, with the ink that Outline has drawn there as a part of the front. */
Layers inked_layers(sampler2D depth, sampler2D marks, ivec2 at)
{
  Layers layers = layers_at(depth, marks, at);
  float ink = fetch_clamped(marks, at).z;
  if (ink > 0.0) {
    float near = seen_depth(depth, marks, at);
    if (relative_depth(layers.depths.x) - relative_depth(near) > SIDES_STEP || layers.shares.x < 1e-3) {
      vec3 surfaces = layers.shares * vec3(1.0, 1.0, 0.0);
      layers.depths.y = surfaces.x + surfaces.y > 0.0 ? mean_depth(layers.depths, surfaces) : near;
      layers.depths.x = min(near, layers.depths.y);
      layers.shares.xy = vec2(0.0, surfaces.x + surfaces.y);
    }
    layers.shares = mix(layers.shares, vec3(1.0, 0.0, 0.0), ink);
  }
  return layers;
}

/* Divides the pixel's color by the colors of its two sides. Each of those is a mean of pixels
 * around, weighted toward the purest, and then extrapolated to a pure one. The search widens until
 * it has passed the blur. */
Sides unmixed_sides(Sides sides, sampler2D source, sampler2D depth, sampler2D marks, ivec2 at)
{
  vec4 color = sides.front, front = vec4(0.0), back = vec4(0.0);
  vec2 weights = vec2(1e-30), shares = vec2(0.0), purest = vec2(0.0);
  float ring_weight = 1.0, apart = 0.0;
  for (int i = 0; i < 41 && ring_weight > 0.0; i++) {
    int ring = (i + 7) >> 3, place = (i + 7) & 7;
    ivec2 direction = ivec2((place + place / 4) % 3 - 1, (place + place / 4) / 3 - 1);
    ivec2 other = clamp(at + ((1 << ring) >> 1) * direction, ivec2(0), textureSize(depth, 0) - 1);
    float share = nearer_share(inked_layers(depth, marks, other), sides.depths.x, sides.depths.y);
    vec2 purity = vec2(share, 1.0 - share), weight = purity * purity;
    weight *= weight;
    weight *= weight * ring_weight / float(1 + direction.x * direction.y * direction.x * direction.y);
    vec4 seen = texelFetch(source, other, 0);
    front += weight.x * seen;
    back += weight.y * seen;
    shares += weight * share;
    weights += weight;
    if (ring <= 2) {
      sides.front_at = purity.x > purest.x + 0.02 ? other : sides.front_at;
      sides.back_at = purity.y > purest.y + 0.02 ? other : sides.back_at;
      purest = mix(purest, purity, greaterThan(purity, purest + 0.02));
    }
    if (place == 7) {
      apart = shares.x / weights.x - shares.y / weights.y;
      ring_weight *= 0.5 * (1.0 - smoothstep(0.7, 0.95, apart));
    }
  }
  shares /= weights;
  vec4 slope = (front / weights.x - back / weights.y) * apart / (apart * apart + 1e-7);
  front = sides.share * max(front / weights.x + (1.0 - shares.x) * slope, 0.0);
  back = (1.0 - sides.share) * max(back / weights.y - shares.y * slope, 0.0);
  sides.front = color * (front + 1e-9 * sides.share) / (front + back + 1e-9);
  sides.back = color - sides.front;
  sides.is_front = purest.y >= purest.x - 0.05;
  sides.other_at = sides.is_front ? sides.back_at : sides.front_at;
  return sides;
}

Sides layered_sides(sampler2D source, sampler2D depth, sampler2D marks, ivec2 at)
{
  Layers layers = inked_layers(depth, marks, at);
  vec3 shares = layers.shares;
  /* The sides part at the sky, whose color differs most, unless there is little of it beside a
   * larger step between the two surfaces. */
  float gap = min(relative_depth(layers.depths.y) - relative_depth(layers.depths.x), 1.0);
  float joined = float(shares.z > 0.1 * gap * min(shares.x, shares.y));
  vec3 front = shares * vec3(1.0, joined, 0.0), back = shares - front;
  float share = front.x + front.y;
  Sides sides = one_side(texelFetch(source, at, 0), at, 0.0);
  sides.layer_depths = layers.depths;
  if (share < 1e-4 || share > 1.0 - 1e-4) {
    sides.front_weights = sides.back_weights = shares;
    sides.depths = vec2(mean_depth(layers.depths, shares));
    return sides;
  }
  sides.share = share;
  sides.front_weights = front / share;
  sides.back_weights = back / (1.0 - share);
  sides.depths = vec2(mean_depth(layers.depths, front), mean_depth(layers.depths, back));
  return unmixed_sides(sides, source, depth, marks, at);
}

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
