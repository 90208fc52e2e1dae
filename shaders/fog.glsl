/* Exponential height fog: the Beer-Lambert law, with the density integrated analytically along each
 * view ray. Godot's two models are here too. A pixel on a silhouette is fogged as two surfaces. */

#include "lib/sides.glsl"

/* The mean density between two heights, where it is 1 below 0 and 2^-h above. */
float fog_mean_density(float from, float to)
{
  float low = min(from, to);
  float high = max(from, to);
  if (high - low < 0.01) {
    return exp2(-max(0.5 * (low + high), 0.0));
  }
  float below = min(high, 0.0) - min(low, 0.0);
  float above = (exp2(-clamp(low, 0.0, 120.0)) - exp2(-clamp(high, 0.0, 120.0))) / log(2.0);
  return (below + above) / (high - low);
}

/* The share of a surface's light that the fog replaces. `layer` is its height and its falloff. */
float fog_amount(vec2 uv, float depth, float half_way, float start, bool use_height, vec2 layer)
{
  vec3 eye = view_position(uv, 0.0);
  vec3 ray = view_position(uv, 1.0) - eye;
  float far = length(ray) * max(depth, 0.0);
  float base = view_to_world(eye).z - layer.x;
  float climb = (fx_frame.view_inverse * vec4(normalize(ray), 0.0)).z;
  if (use_height && is_background(depth) && climb < 0.0) {
    /* Past the ground's end a ray would sink through endless fog, and draw a stripe up to the
     * horizon. It stops where the ground would be: at the fog's height, or at 0 if that is lower.
     * A steep ray is far from any horizon, and sinks on. */
    float drop = max(abs(base + max(layer.x, 0.0)), 0.25 * layer.y);
    far = min(far, drop / max(-climb * (1.0 - smoothstep(0.35, 0.7, -climb)), 1e-12));
  }
  vec2 heights = (base + climb * vec2(start, far)) / layer.y;
  float density = use_height ? fog_mean_density(heights.x, heights.y) : 1.0;
  return 1.0 - exp2(-min(density * max(far - start, 0.0) / half_way, 60.0));
}

/* Godot's fog looks at the surface alone: at its distance, and at its height. `range` holds the
 * start, the end and the curve, and `layer` the height and its density. */
float fog_at_surface(
    vec2 uv, float depth, bool is_range, float half_way, vec3 range, float opacity, vec2 layer)
{
  vec3 position = view_position(uv, max(depth, 0.0));
  float ramp = smoothstep(0.0, max(range.y - range.x, 1e-6), length(position) - range.x);
  float far = is_range ? sign(ramp) * pow(max(ramp, 1e-30), range.z) :
                         1.0 - exp2(-min(length(position) / half_way, 60.0));
  float low = 1.0 - exp(clamp((view_to_world(position).z - layer.x) * layer.y, -60.0, 0.0));
  return is_background(depth) ? 1.0 : max(far * opacity, low);
}

/* Fogs one side of a pixel, which covers `share` of it. Light beyond what its alpha accounts for
 * comes from a fire or a glow. That has no depth, and stays. */
vec4 fog_over(vec4 side, float share, float amount, vec3 color)
{
  float solid = clamp(side.a / max(min(share, coverage(side)), 1e-20), 0.0, 1.0);
  return vec4(side.rgb * (1.0 - amount * solid) + color * side.a * amount, side.a);
}

vec4 fog(vec2 pixel, vec2 texel, sampler2D source, sampler2D depth, sampler2D marks,
         sampler2D depth_layers, const bool has_layers, vec3 color,
         float distance, float start, bool use_height, float height, float falloff, float opacity, float background,
         const int model, float end, float curve, float height_density)
{
  Sides sides = pixel_sides(source, depth, marks, depth_layers, has_layers, ivec2(pixel));
  vec3 shares = mix(sides.back_weights, sides.front_weights, sides.share), amounts = vec3(0.0);
  for (int i = 0; i < 3; i++) {
    if (shares[i] <= 0.0) {
      continue;
    }
    /* An estimated layer has the depth of a neighbor, which holds along that neighbor's ray. */
    ivec2 at = has_layers ? ivec2(pixel) : (i == 0 ? sides.front_at : sides.back_at);
    vec2 uv = (vec2(at) + 0.5) * texel;
    float its_depth = sides.layer_depths[i];
    float amount = model == FOG_MODEL_AIR ?
        opacity * fog_amount(uv, its_depth, distance, start, use_height, vec2(height, falloff)) :
        fog_at_surface(uv, its_depth, model == FOG_MODEL_GODOT_DEPTH, distance,
                       vec3(start, end, curve), opacity, vec2(height, height_density));
    amounts[i] = amount * (is_background(its_depth) ? background : 1.0);
  }
  return fog_over(sides.front, sides.share, dot(sides.front_weights, amounts), color) +
         fog_over(sides.back, 1.0 - sides.share, dot(sides.back_weights, amounts), color);
}
