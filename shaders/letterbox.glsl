/* Letterbox and pillarbox: opaque bars that crop the frame to another aspect ratio. */

/* The bars end on whole pixels, so that cropping them off leaves no gray line. What a viewport
 * shows outside the camera frame stays. */
vec4 letterbox(vec4 picture, vec2 uv, float shape, float amount, float shift, vec3 color)
{
  vec2 kept = min(vec2(shape / frame_aspect(), frame_aspect() / shape), 1.0);
  vec2 bar = 0.5 * amount * (1.0 - kept) * frame_size();
  vec2 low = floor(bar * (1.0 + shift) + 0.5), high = floor(bar * (1.0 - shift) + 0.5);
  vec2 from_low = frame_pixel(uv), from_high = frame_size() - from_low;
  vec2 in_frame = min(from_low, from_high), in_opening = min(from_low - low, from_high - high);
  bool is_covered = min(in_frame.x, in_frame.y) >= 0.0 && min(in_opening.x, in_opening.y) < 0.0;
  return is_covered ? vec4(color, 1.0) : picture;
}
