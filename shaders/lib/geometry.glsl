/* Reconstructs positions, normals and camera motion from depth. View space looks down -Z. Depth
 * runs along that axis, but in a panorama along each pixel's own ray. */

#include "lib/panorama.glsl"

bool is_orthographic() { return fx_frame.image.w > 0.0; }
vec3 camera_position() { return fx_frame.view_inverse[3].xyz; }
vec3 view_to_world(vec3 position) { return (fx_frame.view_inverse * vec4(position, 1.0)).xyz; }
vec3 world_to_view(vec3 position) { return (fx_frame.view * vec4(position, 1.0)).xyz; }

vec3 view_position(vec2 uv, float depth)
{
  if (is_panorama()) {
    return panorama_ray(frame_uv(uv)) * depth;
  }
  /* All that does not depend on the pixel is kept together, so that it is worked out once. */
  vec2 zoom = vec2(fx_frame.projection[0].x, fx_frame.projection[1].y);
  vec2 shift = is_orthographic() ? -fx_frame.projection[3].xy : fx_frame.projection[2].xy;
  vec2 corner = (2.0 * frame_uv(vec2(0.0)) - 1.0 + shift) / zoom, extent = 2.0 * buffer_size() / (frame_size() * zoom);
  return vec3((corner + uv * extent) * (is_orthographic() ? 1.0 : depth), -depth);
}

vec3 pixel_position(ivec2 at, float depth) { return view_position((vec2(at) + 0.5) / buffer_size(), depth); }

float view_depth(vec3 position) { return is_panorama() ? length(position) : -position.z; }

/* What the frame's height covers at that depth, in scene units. */
float frame_height_at(float depth)
{
  float height = is_panorama() ? fx_frame.optics.z : 2.0 / fx_frame.projection[1].y;
  return height * (is_orthographic() ? 1.0 : max(depth, 1e-6));
}

vec2 clip_to_uv(vec4 clip)
{
  if (is_panorama()) {
    vec2 zoom = vec2(fx_frame.projection[0].x, fx_frame.projection[1].y);
    return buffer_uv(panorama_place(vec3((clip.xy + fx_frame.projection[2].xy * clip.w) / zoom, -clip.w)));
  }
  return buffer_uv(clip.xy / max(clip.w, 1e-6) * 0.5 + 0.5);
}

vec2 view_to_uv(vec3 position) { return clip_to_uv(fx_frame.projection * vec4(position, 1.0)); }

/* The nearest texel's depth. A blend of an object's depth and its background's would be neither. */
float depth_at(sampler2D depth, vec2 uv)
{
  ivec2 size = textureSize(depth, 0);
  return texelFetch(depth, clamp(ivec2(uv * vec2(size)), ivec2(0), size - 1), 0).r;
}

vec4 fetch_clamped(sampler2D source, ivec2 at)
{
  return texelFetch(source, clamp(at, ivec2(0), textureSize(source, 0) - 1), 0);
}

bool is_inside(sampler2D depth, ivec2 at)
{
  return all(equal(at, clamp(at, ivec2(0), textureSize(depth, 0) - 1)));
}

/* A measure of depth that changes evenly across the screen on any plane, however steep. */
float planar_depth(float depth) { return is_orthographic() ? depth : -1.0 / max(depth, 1e-6); }

float from_planar_depth(float planar) { return is_orthographic() ? planar : -1.0 / min(planar, -1e-30); }

/* What a step in `planar_depth` is measured against: the distance, or without one the frame's width. */
float planar_unit(float nearest)
{
  return is_orthographic() ? fx_frame.image.w : 1.0 / max(nearest, 1e-6);
}

/* The surface's step along `axis`, from the side on which it goes on straightest. */
vec3 surface_step(sampler2D depth, ivec2 at, ivec2 axis, float own)
{
  float here = planar_depth(own);
  vec2 next = vec2(fetch_clamped(depth, at + axis).r, fetch_clamped(depth, at - axis).r);
  vec2 first = vec2(planar_depth(next.x), planar_depth(next.y)) - here;
  /* A wire has no neighbor on it, and is taken to face the camera. */
  next = min(first.x, first.y) > 0.2 * planar_unit(own) ? vec2(own) : next;
  vec2 second = vec2(planar_depth(fetch_clamped(depth, at + 2 * axis).r),
                     planar_depth(fetch_clamped(depth, at - 2 * axis).r)) - here;
  vec2 bend = abs(second - 2.0 * first) + 0.01 * abs(first);
  bool is_ahead = is_inside(depth, at + axis) && (!is_inside(depth, at - axis) || bend.x < bend.y);
  vec3 way = pixel_position(is_ahead ? at + axis : at - axis, is_ahead ? next.x : next.y) - pixel_position(at, own);
  return is_ahead ? way : -way;
}

vec4 normal_from_depth(vec2 pixel, sampler2D depth)
{
  ivec2 at = ivec2(pixel);
  float own = texelFetch(depth, at, 0).r;
  vec3 normal = cross(surface_step(depth, at, ivec2(1, 0), own), surface_step(depth, at, ivec2(0, 1), own));
  /* A panorama may be laid out as its mirror image. */
  normal = is_panorama() && dot(normal, pixel_position(at, own)) > 0.0 ? -normal : normal;
  return is_background(own) ? vec4(0.0) : vec4(normal / max(length(normal), 1e-30), 1.0);
}

vec2 velocity_from_camera(vec2 uv, float depth)
{
  /* The background is a direction: it turns with the camera but never slides. */
  bool is_direction = is_background(depth) && !is_orthographic();
  vec3 position = view_position(uv, is_background(depth) ? 1.0 : depth);
  vec4 world = fx_frame.view_inverse * vec4(position, is_direction ? 0.0 : 1.0);
  return shortest_step((uv - clip_to_uv(fx_frame.previous * world)) * buffer_size());
}
