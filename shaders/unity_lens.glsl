/* Unity's lens distortion, chromatic aberration and vignette, with the equations of its final pass. */

/* The position in the frame that the pixel at `place` shows. A radius r becomes tan(r a) / (2 tan(a
 * / 2)), or the inverse of that. `bend` holds the signed angle a and that divisor, and `frame` the
 * axes and the scale. */
vec2 unity_lens_distort(vec2 place, vec2 bend, vec2 pivot, vec3 frame)
{
  place = (place - 0.5) / frame.z + 0.5;
  vec2 offset = frame.xy * (place - pivot);
  float radius = max(length(offset), 1e-6);
  float bent = bend.x > 0.0 ? tan(min(radius * bend.x, 1.57)) / bend.y :
               bend.x < 0.0 ? atan(radius * bend.y) / -bend.x :
                              radius;
  return place + offset * (bent / radius - 1.0);
}

/* Red stays. Green and blue look one and two steps inward, which grow with the radius cubed. */
vec4 unity_lens_aberration(vec2 uv, sampler2D source, float aberration, vec2 bend, vec2 pivot, vec3 frame)
{
  vec2 place = frame_uv(uv), outward = 2.0 * place - 1.0;
  vec2 inward = -outward * dot(outward, outward) * aberration * 0.05 / 3.0;
  vec4 seen = vec4(0.0);
  for (int i = 0; i < 3; i++) {
    vec4 color = tap(source, buffer_uv(unity_lens_distort(place + float(i) * inward, bend, pivot, frame)));
    seen[i] = color[i];
    seen.a = max(seen.a, color.a);
  }
  return seen;
}

vec4 unity_lens_vignette(
    vec4 picture, vec2 uv, vec2 bend, vec2 pivot, vec3 frame, float vignette, float smoothness,
    float roundness, bool rounded, vec2 center, vec3 color)
{
  vec2 away = 3.0 * vignette * abs(unity_lens_distort(frame_uv(uv), bend, pivot, frame) - center);
  away.x *= rounded ? frame_aspect() : 1.0;
  away = pow(clamp(away, 1e-6, 1.0), vec2(6.0 - 5.0 * roundness));
  float left = 1.0 - dot(away, away);
  float kept = left > 0.0 ? pow(left, 5.0 * smoothness) : 0.0;
  return vec4(picture.rgb * mix(color, vec3(1.0), kept), picture.a);
}
