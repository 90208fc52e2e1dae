/* A pixel's two sides in a frame with depth layers. Those tell each side's share, which leaves only
 * the color to divide. */

#include "lib/silhouettes.glsl"

/* A pixel's layers, with the ink that Outline has drawn over them. Ink that is nearer than both
 * surfaces is a third. The three are pooled into two, so that faint ink changes little. */
Layers inked_layers(sampler2D depth, sampler2D marks, sampler2D depth_layers, ivec2 at)
{
  Layers layers = layers_at(depth_layers, at);
  float ink = fetch_clamped(marks, at).z;
  if (ink <= 0.0) {
    return layers;
  }
  float near = min(seen_depth(depth, at), layers.shares.x < 1e-3 ? layers.depths.y : layers.depths.x);
  return layers_of(layers_of_powers(mix(layer_powers(layers, near), depth_powers(near, near), ink), near));
}

/* The way to a tap of `unmixed_sides`: 0 is the pixel itself, and rings of eight follow, each twice as wide. */
ivec2 ring_offset(int tap_index)
{
  int ring = (tap_index + 7) >> 3, place = (tap_index + 7) & 7;
  place += place >> 2; /* past the middle of a 3 by 3 square */
  int row = int(place > 2) + int(place > 5);
  return ((1 << ring) >> 1) * ivec2(place - 3 * row - 1, row - 1);
}

ivec2 ring_pixel(sampler2D source, ivec2 at, int tap_index)
{
  return clamp(at + ring_offset(tap_index), ivec2(0), textureSize(source, 0) - 1);
}

/* Divides the pixel's color by the colors of its two sides, which lie at `depths`. Each of those is a
 * mean of pixels around, weighted toward the purest, and then extrapolated to a pure one. The search
 * widens until it has passed the blur. */
Sides unmixed_sides(sampler2D source, sampler2D depth, sampler2D marks, sampler2D depth_layers, ivec2 at,
                    float covered, vec2 depths)
{
  vec4 front = vec4(0.0), back = vec4(0.0);
  vec2 weights = vec2(1e-30), shares = vec2(0.0), purest = vec2(0.0);
  ivec2 purest_taps = ivec2(0);
  float ring_weight = 1.0;
  for (int i = 0; i < 41 && ring_weight > 0.0; i++) {
    ivec2 other = ring_pixel(source, at, i), offset = ring_offset(i);
    float share = nearer_share(inked_layers(depth, marks, depth_layers, other), depths.x, depths.y);
    vec2 purity = vec2(share, 1.0 - share), weight = purity * purity;
    weight *= weight;
    weight *= weight * (offset.x != 0 && offset.y != 0 ? 0.5 * ring_weight : ring_weight);
    vec4 seen = texelFetch(source, other, 0);
    front += weight.x * seen;
    back += weight.y * seen;
    shares += weight * share;
    weights += weight;
    for (int side = 0; side < 2; side++) {
      bool is_purer = i <= 16 && purity[side] > purest[side] + 0.02;
      purest_taps[side] = is_purer ? i : purest_taps[side];
      purest[side] = is_purer ? purity[side] : purest[side];
    }
    if ((i & 7) == 0) {
      ring_weight *= 0.5 * (1.0 - smoothstep(0.7, 0.95, shares.x / weights.x - shares.y / weights.y));
    }
  }
  shares /= weights;
  float apart = shares.x - shares.y;
  vec4 slope = (front / weights.x - back / weights.y) * apart / (apart * apart + 1e-7);
  front = covered * max(front / weights.x + (1.0 - shares.x) * slope, 0.0);
  back = (1.0 - covered) * max(back / weights.y - shares.y * slope, 0.0);
  vec4 color = texelFetch(source, at, 0);
  Sides sides = one_side(color * (front + 1e-9 * covered) / (front + back + 1e-9), at, 0.0);
  sides.back = color - sides.front;
  sides.share = covered;
  sides.depths = depths;
  sides.front_at = ring_pixel(source, at, purest_taps.x);
  sides.back_at = ring_pixel(source, at, purest_taps.y);
  sides.is_front = purest.y >= purest.x - 0.05;
  sides.other_at = sides.is_front ? sides.back_at : sides.front_at;
  return sides;
}

Sides layered_sides(sampler2D source, sampler2D depth, sampler2D marks, sampler2D depth_layers, ivec2 at)
{
  Layers layers = inked_layers(depth, marks, depth_layers, at);
  vec3 shares = layers.shares;
  /* The sides part at the sky, whose color differs most, unless there is little of it beside a
   * larger step between the two surfaces. */
  float gap = min(relative_depth(layers.depths.y) - relative_depth(layers.depths.x), 1.0);
  float joined = float(shares.z > 0.1 * gap * min(shares.x, shares.y));
  vec3 front = shares * vec3(1.0, joined, 0.0), back = shares - front;
  float share = front.x + front.y;
  bool is_divided = share >= 1e-4 && share <= 1.0 - 1e-4;
  Sides sides;
  if (is_divided) {
    vec2 depths = vec2(mean_depth(layers.depths, front), mean_depth(layers.depths, back));
    sides = unmixed_sides(source, depth, marks, depth_layers, at, share, depths);
  }
  else {
    sides = one_side(texelFetch(source, at, 0), at, mean_depth(layers.depths, shares));
  }
  sides.layer_depths = layers.depths;
  sides.front_weights = is_divided ? front / share : shares;
  sides.back_weights = is_divided ? back / (1.0 - share) : shares;
  return sides;
}
