PASSED vec2 at;

#ifdef VERTEX

in float corner;

void main() {
    at = covering(corner) * 0.5 + 0.5;
    gl_Position = vec4(covering(corner), 0.0, 1.0);
}

#else

uniform sampler2D picture;
uniform sampler2D mask;
// The outline's colour, and its width in pixels.
uniform vec4 ink;

void main() {
    vec3 colour = texture(picture, at).rgb;
#ifdef OUTLINE
    vec2 reach = ink.w / vec2(textureSize(mask, 0));
    float near = 0.0;
    for (int turn = 0; turn < 8; turn++) {
        float angle = float(turn) * 0.7853982;
        near += texture(mask, at + vec2(cos(angle), sin(angle)) * reach).r;
    }
    colour = mix(colour, to_srgb(ink.rgb), min(near * 0.6, 1.0) * (1.0 - texture(mask, at).r));
#endif
    result = vec4(colour, 1.0);
}

#endif
