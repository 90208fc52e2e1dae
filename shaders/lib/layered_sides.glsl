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
  float near = min(seen_depth(depth, marks, at), layers.shares.x < 1e-3 ? layers.depths.y : layers.depths.x);
  return layers_of(layers_of_powers(mix(layer_powers(layers, near), depth_powers(near, near), ink), near));
}

/* Divides the pixel's color by the colors of its two sides. Each of those is a mean of pixels
 * around, weighted toward the purest, and then extrapolated to a pure one. The search widens until
 * it has passed the blur. */
Sides unmixed_sides(Sides sides, sampler2D source, sampler2D depth, sampler2D marks, sampler2D depth_layers, ivec2 at)
{
  vec4 color = sides.front, front = vec4(0.0), back = vec4(0.0);
  vec2 weights = vec2(1e-30), shares = vec2(0.0), purest = vec2(0.0);
  float ring_weight = 1.0, apart = 0.0;
  for (int i = 0; i < 41 && ring_weight > 0.0; i++) {
    int ring = (i + 7) >> 3, place = (i + 7) & 7;
    ivec2 direction = ivec2((place + place / 4) % 3 - 1, (place + place / 4) / 3 - 1);
    ivec2 other = clamp(at + ((1 << ring) >> 1) * direction, ivec2(0), textureSize(depth, 0) - 1);
    float share = nearer_share(inked_layers(depth, marks, depth_layers, other), sides.depths.x, sides.depths.y);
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
  return unmixed_sides(sides, source, depth, marks, depth_layers, at);
}
