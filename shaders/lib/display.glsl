/* Display transfer functions (sRGB, gamma 2.4, and PQ and HLG of ITU-R BT.2100): between a
 * display's light, where 1 is white, and the signal that it is sent. */

#define SIGNAL_SRGB 0
#define SIGNAL_GAMMA_2_4 1
#define SIGNAL_PQ 2
#define SIGNAL_HLG 3

/* BT.2100, with white at 203 nits and an HLG display of 1000. */
#define PQ_PEAK (10000.0 / 203.0)
#define HLG_PEAK (1000.0 / 203.0)
#define HLG_LUMA vec3(0.2627, 0.6780, 0.0593)

vec3 signal_of(vec3 light, const int signal)
{
  if (signal == SIGNAL_SRGB) {
    return linear_to_srgb(light);
  }
  light = clamp(light, 1e-20, 1e20);
  if (signal == SIGNAL_PQ) {
    vec3 power = pow(light / PQ_PEAK, vec3(0.1593017578125));
    return pow((0.8359375 + 18.8515625 * power) / (1.0 + 18.6875 * power), vec3(78.84375));
  }
  if (signal == SIGNAL_HLG) {
    vec3 scene = light / HLG_PEAK * pow(dot(light, HLG_LUMA) / HLG_PEAK, -1.0 / 6.0);
    vec3 high = 0.17883277 * log(max(12.0 * scene - 0.28466892, 1e-9)) + 0.55991073;
    return mix(sqrt(3.0 * scene), high, greaterThan(scene, vec3(1.0 / 12.0)));
  }
  return pow(light, vec3(1.0 / 2.4));
}

/* Decodes a signal from 0 to 1. */
vec3 light_of(vec3 value, const int signal)
{
  if (signal == SIGNAL_SRGB) {
    return srgb_to_linear(value);
  }
  value = clamp(value, 1e-9, 1.0);
  if (signal == SIGNAL_PQ) {
    vec3 root = pow(value, vec3(1.0 / 78.84375));
    return PQ_PEAK * pow(max(root - 0.8359375, 1e-9) / (18.8515625 - 18.6875 * root), vec3(6.277394636));
  }
  if (signal == SIGNAL_HLG) {
    vec3 high = (exp((value - 0.55991073) / 0.17883277) + 0.28466892) / 12.0;
    vec3 scene = mix(value * value / 3.0, high, greaterThan(value, vec3(0.5)));
    return HLG_PEAK * scene * pow(dot(scene, HLG_LUMA), 0.2);
  }
  return pow(value, vec3(2.4));
}

/* Display-space effects get the display's light through the sRGB curve, whatever its signal. */
vec3 srgb_to_signal(vec3 color, const int signal) { return signal_of(srgb_to_linear(color), signal); }
vec3 signal_to_srgb(vec3 color, const int signal) { return linear_to_srgb(light_of(color, signal)); }

/* What Blender's editors show for that light, as sRGB light from 0 to 1. */
vec3 on_screen(vec3 light, const int signal, const bool is_emulated, mat3 to_screen)
{
  return clamp(is_emulated           ? to_screen * light :
               signal == SIGNAL_SRGB ? light :
                                       srgb_to_linear(signal_of(light, signal)),
               0.0, 1.0);
}
