/* From depth to positions, normals and motion. View space looks down -Z. */

bool is_orthographic() { return fx_frame.image.w > 0.0; }
vec3 camera_position() { return fx_frame.view_inverse[3].xyz; }
vec3 view_to_world(vec3 position) { return (fx_frame.view_inverse * vec4(position, 1.0)).xyz; }
vec3 world_to_view(vec3 position) { return (fx_frame.view * vec4(position, 1.0)).xyz; }

vec3 view_position(vec2 uv, float depth)
{
  vec2 clip = frame_uv(uv) * 2.0 - 1.0;
  vec2 zoom = vec2(fx_frame.projection[0].x, fx_frame.projection[1].y);
  vec2 across = is_orthographic() ? clip - fx_frame.projection[3].xy :
                                    (clip + fx_frame.projection[2].xy) * depth;
  return vec3(across / zoom, -depth);
}

vec2 clip_to_uv(vec4 clip) { return buffer_uv(clip.xy / max(clip.w, 1e-6) * 0.5 + 0.5); }
vec2 view_to_uv(vec3 position) { return clip_to_uv(fx_frame.projection * vec4(position, 1.0)); }

/* Depth is not a colour: between an object and its background, a blend is nowhere. */
float depth_at(sampler2D depth, vec2 uv)
{
  ivec2 size = textureSize(depth, 0);
  return texelFetch(depth, clamp(ivec2(uv * vec2(size)), ivec2(0), size - 1), 0).r;
}

/* The surface's step along `offset`, from the side that does not cross an outline. */
vec3 surface_step(sampler2D depth, vec2 uv, vec2 offset, vec3 center)
{
  vec3 ahead = view_position(uv + offset, depth_at(depth, uv + offset)) - center;
  vec3 behind = center - view_position(uv - offset, depth_at(depth, uv - offset));
  bool has_ahead = all(lessThan(uv + offset, vec2(1.0)));
  bool has_behind = all(greaterThan(uv - offset, vec2(0.0)));
  return has_ahead && (!has_behind || abs(ahead.z) < abs(behind.z)) ? ahead : behind;
}

vec4 normal_from_depth(vec2 uv, vec2 texel, sampler2D depth)
{
  float here = depth_at(depth, uv);
  vec3 center = view_position(uv, here);
  vec3 normal = cross(surface_step(depth, uv, vec2(texel.x, 0.0), center),
                      surface_step(depth, uv, vec2(0.0, texel.y), center));
  return is_background(here) ? vec4(0.0) : vec4(normal / max(length(normal), 1e-30), 1.0);
}

vec2 velocity_from_camera(vec2 uv, float depth)
{
  /* The background is a direction: it turns with the camera but never slides. */
  bool is_direction = is_background(depth) && !is_orthographic();
  vec3 position = view_position(uv, is_background(depth) ? 1.0 : depth);
  vec4 world = fx_frame.view_inverse * vec4(position, is_direction ? 0.0 : 1.0);
  return (uv - clip_to_uv(fx_frame.previous * world)) * buffer_size();
}
