/* Brightness, saturation and contrast on sRGB values: a gain, a mix with gray, and a mix with 0.5. */

vec3 color_adjust(vec3 color, float brightness, float saturation, float contrast, const int method)
{
  bool is_godot = method == COLOR_ADJUST_METHOD_GODOT;
  vec3 lit = is_godot ? linear_to_srgb(srgb_to_linear(color) * srgb_to_linear(vec3(brightness))) :
                        color * brightness;
  float gray = is_godot ? (lit.r + lit.g + lit.b) / 3.0 : luma(lit);
  vec3 result = max(mix(vec3(0.5), mix(vec3(gray), lit, saturation), contrast), 0.0);
  return is_godot ? min(result, 1.0) : result;
}
