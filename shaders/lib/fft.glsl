/* A mixed-radix Stockham fast Fourier transform (FFT), and convolution by it. A texel holds two
 * complex numbers, RG and BA. */

vec4 complex_multiply(vec4 a, vec4 b) { return a.xxzz * b + vec4(-a.y, a.y, -a.w, a.w) * b.yxwz; }

/* One butterfly pass: joins `radix` transforms of length `done` into one. */
vec4 fft_step(vec2 pixel, sampler2D source, sampler2D roots, vec2 roots_size, ivec2 axis,
                  int radix, int done, float turn)
{
  ivec2 at = ivec2(pixel);
  int index = at.x * axis.x + at.y * axis.y, span = done * radix, stride = int(roots_size.x) / radix;
  vec2 root = texelFetch(roots, ivec2(index % span * (stride / done), 0), 0).xy * vec2(1.0, turn);
  at += axis * (index / span * done + index % done - index);
  vec4 sum = vec4(0.0);
  for (int i = radix - 1; i >= 0; i--) {
    sum = complex_multiply(sum, root.xyxy) + texelFetch(source, at + i * stride * axis, 0);
  }
  return sum;
}

/* Of the four real channels that went in, the spectra of R and B, or of G and A. With Z' the
 * conjugate at the opposite frequency, these are (Z + Z') / 2 and (Z - Z') / 2i. */
vec4 fft_channels(sampler2D spectrum, ivec2 at, bool are_second)
{
  ivec2 size = textureSize(spectrum, 0);
  vec4 here = texelFetch(spectrum, at, 0);
  vec4 opposite = texelFetch(spectrum, (size - at) % size, 0) * vec4(1.0, -1.0, 1.0, -1.0);
  return 0.5 * (are_second ? (here - opposite).yxwz * vec4(1.0, -1.0, 1.0, -1.0) : here + opposite);
}

/* The spectrum of each channel of `one` convolved with that of `other`, times `gain`. */
vec4 fft_convolved(sampler2D one, sampler2D other, ivec2 at, vec4 gain)
{
  vec4 first = complex_multiply(fft_channels(one, at, false), fft_channels(other, at, false));
  vec4 second = complex_multiply(fft_channels(one, at, true), fft_channels(other, at, true));
  return first * gain.xxzz + complex_multiply(vec4(0.0, gain.y, 0.0, gain.w), second);
}
