/*{
  "ISFVSN": "2",
  "DESCRIPTION": "A sample for the checks that all effects share: a shifted copy that lingers",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "shift", "TYPE": "point2D", "DEFAULT": [0.03, 0.01], "MIN": [-1, -1], "MAX": [1, 1]}
  ],
  "PASSES": [{"TARGET": "copy", "PERSISTENT": true, "WIDTH": "$WIDTH / 2", "HEIGHT": "$HEIGHT / 2"}, {}]
}*/

void main()
{
  if (PASSINDEX == 0) {
    vec4 shifted = IMG_NORM_PIXEL(inputImage, isf_FragNormCoord + shift);
    gl_FragColor = FRAMEINDEX == 0 ? shifted : mix(shifted, IMG_THIS_PIXEL(copy), 0.5);
  }
  else {
    gl_FragColor = mix(IMG_THIS_PIXEL(inputImage), IMG_THIS_PIXEL(copy), 0.4);
  }
}
