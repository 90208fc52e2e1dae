/* Depth behind a pane that bends rays.
 *
 * Through one flat face, things look `squash` times nearer to it. `behind` is the depth of the scene
 * squashed in that way, with a margin around it. The factor is right for only one angle of
 * incidence, so each refracted ray is still marched across that picture, but only a short way. */

#include "lib/geometry.glsl"

#define PANE_MOST_STEPS 128.0

/* The nearest depth, and in G whether it is a pane's. */
vec2 pane_surfaces(vec2 pixel, sampler2D solid, sampler2D panes)
{
  float depth = texelFetch(solid, ivec2(pixel), 0).r, pane = texelFetch(panes, ivec2(pixel), 0).r;
  return vec2(min(depth, pane), float(pane < depth));
}

/* The depth at a place between pixels: interpolated on a surface, the nearest's on a silhouette. */
float pane_depth_behind(sampler2D behind, vec2 place)
{
  ivec2 first = ivec2(floor(place - 0.5));
  vec2 across = fract(place - 0.5);
  vec4 planar;
  for (int i = 0; i < 4; i++) {
    planar[i] = planar_depth(fetch_clamped(behind, first + ivec2(i & 1, i >> 1)).r);
  }
  float nearest = fetch_clamped(behind, ivec2(floor(place))).r;
  float between = mix(mix(planar.x, planar.y, across.x), mix(planar.z, planar.w, across.x), across.y);
  bool is_surface = !is_background(nearest) && abs(between - planar_depth(nearest)) < 0.1 * planar_unit(nearest);
  return is_surface ? (is_orthographic() ? between : -1.0 / between) : nearest;
}

/* Marches from `start` to `end`, the ray's vanishing point. At the share s of that way, the ray has
 * the depth `entry` / (1 - s). A ray that meets nothing has gone behind something, and gets the last
 * depth that it had before it, or else the furthest that it passed. */
float pane_march(sampler2D behind, vec2 start, vec2 end, float entry)
{
  float steps = clamp(ceil(distance(start, end)), 1.0, PANE_MOST_STEPS), furthest = 0.0, ahead = 0.0;
  for (float i = 0.0; i < steps; i++) {
    float along = (i + 0.5) / steps, depth = pane_depth_behind(behind, mix(start, end, along));
    float reached = 1.0 - entry / depth;
    furthest = max(furthest, depth);
    ahead = reached > along + 0.75 / steps ? depth : ahead;
    if (abs(reached - along) * steps < 0.75) {
      depth = pane_depth_behind(behind, mix(start, end, reached));
      furthest = max(furthest, depth);
      if (abs(1.0 - entry / depth - reached) * steps < 0.75) {
        return depth;
      }
    }
  }
  return ahead > 0.0 ? ahead : furthest;
}

/* Replaces the depth of the panes in `plane`. Where they reflect all light, it stays. `origin` is the
 * buffer's corner in `behind`. */
vec2 pane_refracted(vec2 pixel, sampler2D so_far, sampler2D behind, vec2 origin, vec4 plane, float tolerance,
                    float ior, bool is_sphere, float squash)
{
  vec2 own = texelFetch(so_far, ivec2(pixel), 0).rg;
  vec3 entry = view_position(pixel / buffer_size(), own.r), normal = plane.xyz;
  vec3 incident = is_orthographic() ? vec3(0.0, 0.0, -1.0) : normalize(entry);
  vec3 ray = refract(incident, -normal, 1.0 / ior);
  if (own.g == 0.0 || abs(dot(entry, normal) - plane.w) > tolerance || dot(ray, ray) == 0.0) {
    return own;
  }
  ray = is_sphere ? -reflect(incident, ray) : ray;
  vec3 squashed = ray - (1.0 - 1.0 / squash) * dot(ray, normal) * normal;
  vec2 end = is_orthographic() ? pixel : view_to_uv(squashed) * buffer_size();
  float depth = pane_march(behind, origin + pixel, origin + end, own.r);
  return vec2(is_background(depth) ? FAR : own.r + max((depth - own.r) * ray.z / squashed.z, 0.0), 0.0);
}

/* An engine's depth, with `clear` wherever nothing hides a pane. A dithered pane is there in only
 * some of the pixels. */
float pane_cleared(vec2 pixel, sampler2D depth, sampler2D panes, sampler2D clear)
{
  float seen = texelFetch(depth, ivec2(pixel), 0).r, pane = texelFetch(panes, ivec2(pixel), 0).r;
  bool is_pane = !is_background(pane) && planar_depth(pane) - planar_depth(seen) < 0.03 * planar_unit(pane);
  return is_pane ? texelFetch(clear, ivec2(pixel), 0).r : seen;
}
