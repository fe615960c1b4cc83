PASSED vec2 at;

#ifdef VERTEX

in float corner;

void main() {
    at = covering(corner);
    gl_Position = vec4(at, 1.0, 1.0);
}

#else

uniform vec4 upward;
uniform vec4 zenith;
uniform vec4 horizon;
uniform vec4 nadir;

void main() {
    float height = normalize(forward.xyz + upward.xyz * at.y * 0.4).y;
    vec3 far = to_srgb(height > 0.0 ? zenith.rgb : nadir.rgb);
    // A little noise hides the bands of so slow a gradient.
    float noise = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5;
    result = vec4(mix(far, to_srgb(horizon.rgb), exp(-abs(height) * 2.6)) + noise / 255.0, 1.0);
}

#endif
