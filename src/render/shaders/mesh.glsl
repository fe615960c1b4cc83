PASSED vec3 at;
PASSED vec4 paint;
#ifdef NORMALS
PASSED vec3 smooth_normal;
#endif
#ifdef TEXTURE
PASSED vec2 colour_at;
#endif
#ifdef GLOW
PASSED vec2 glow_at;
#endif

#ifdef VERTEX

in vec3 position;
in vec3 normal;
in vec2 uv;
in vec2 glow_uv;
in vec4 colour;
in vec4 row0;
in vec4 row1;
in vec4 row2;
in vec4 tint;

void main() {
    at = vec4(position, 1.0) * mat3x4(row0, row1, row2);
    paint = tint;
#ifdef COLOURS
    paint *= colour;
#endif
#ifdef NORMALS
    // The cofactor matrix is right for normals under any scale. Its sign is settled for each pixel.
    vec3 a = row0.xyz, b = row1.xyz, c = row2.xyz;
    smooth_normal = normal * mat3(cross(b, c), cross(c, a), cross(a, b)) / dot(a, cross(b, c));
#endif
    // three-d turns images upside down as it uploads them.
#ifdef TEXTURE
    colour_at = vec2(uv.x, 1.0 - uv.y);
#endif
#ifdef GLOW
    glow_at = vec2(glow_uv.x, 1.0 - glow_uv.y);
#endif
#ifdef GLASS
    gl_Position = clip_from_world * vec4(pulled(at, 0.001), 1.0);
#else
    gl_Position = clip_from_world * vec4(at, 1.0);
#endif
}

#else

uniform sampler2D colour_map;
uniform sampler2D glow_map;
uniform sampler2D shadow_map;
uniform mat4 shadow_from_world;
// Toward the key light. w is the width of a shadow texel.
uniform vec4 light;
uniform vec4 glow;
// Roughness, metalness, and the alpha below which a cutout is not drawn.
uniform vec4 finish;
uniform vec4 cut;
// The eye's place within its cubic metre.
uniform vec4 phase;
// w is the least Y of a walkable normal.
uniform vec4 walkable;
uniform vec4 steep;

float sunlit(vec3 face) {
#ifdef SHADOWED
    vec3 clip = (shadow_from_world * vec4(at + face * light.w * 2.0 + light.xyz * light.w, 1.0)).xyz;
    float fade = smoothstep(0.9, 1.0, max(abs(clip.x), abs(clip.y)));
    ivec2 size = textureSize(shadow_map, 0);
    vec2 texel = (clip.xy * 0.5 + 0.5) * vec2(size);
    vec2 part = fract(texel);
    float depth = min(clip.z * 0.5 + 0.5, 1.0), lit = 0.0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            vec2 weight = clamp(1.5 - abs(vec2(x, y) + 0.5 - part), 0.0, 1.0);
            float nearest = texelFetch(shadow_map, clamp(ivec2(texel) + ivec2(x, y), ivec2(0), size - 1), 0).r;
            lit += weight.x * weight.y * step(depth, nearest);
        }
    }
    return max(lit * 0.25, fade);
#else
    return 1.0;
#endif
}

void main() {
    // Derivatives must be taken before any pixel is discarded.
    vec3 face = normalize(cross(normalize(dFdx(at)), normalize(dFdy(at))));
    vec4 base = paint;
#ifdef TEXTURE
    vec4 texel = texture(colour_map, colour_at);
    base *= vec4(from_srgb(texel.rgb), texel.a);
#endif
#ifdef RULED
    vec3 pixel = max(fwidth(at), 1e-7);
    vec3 lines = 1.0 - min(abs(fract(at + phase.xyz + 0.5) - 0.5) / pixel, 1.0);
    // A face lies in the planes along its own normal, and far lines would only shimmer.
    lines *= step(abs(face), vec3(0.95)) * (1.0 - smoothstep(0.05, 0.25, pixel));
    base.rgb *= 1.0 - 0.4 * max(lines.x, max(lines.y, lines.z));
#endif
#ifdef CUT
    if (dot(at, cut.xyz) > cut.w) discard;
#endif
#ifdef SLOPE
    base.rgb = face.y >= walkable.w - 1e-3 ? walkable.rgb : face.y > 0.05 ? steep.rgb : vec3(0.5);
#endif
#ifdef CUTOUT
    if (base.a < finish.z) discard;
#endif

#ifndef SHADED
    result = vec4(1.0);
#else
    vec3 normal = face, eye = toward_eye(at);
#ifdef NORMALS
    if (dot(smooth_normal, smooth_normal) > 0.0) {
        normal = normalize(smooth_normal) * (dot(smooth_normal, face) < 0.0 ? -1.0 : 1.0);
    }
#endif
    float facing = max(dot(normal, eye), 0.0);
#if defined(GLASS)
    vec3 shade = base.rgb * (0.75 + 0.25 * normal.y);
    base.a *= 0.7 + 0.9 * (1.0 - facing) * (1.0 - facing);
#elif defined(UNLIT)
    vec3 shade = base.rgb * (0.5 + 0.5 * sunlit(face));
#else
    // Every direction gets its own mix of sky, ground, side and head light, so forms read indoors.
    vec3 ambient = mix(vec3(0.13, 0.115, 0.10), vec3(0.25, 0.28, 0.34), normal.y * 0.5 + 0.5);
    ambient += 0.055 * dot(normal, vec3(0.9, 0.0, -0.44)) + 0.17 * facing;
    vec3 key = vec3(0.74, 0.69, 0.60) * max(dot(normal, light.xyz), 0.0) * sunlit(face);
    float sharpness = 2.0 / max(pow(finish.x, 4.0), 0.004);
    float highlight = pow(max(dot(normal, normalize(light.xyz + eye)), 0.0), sharpness) * min(sharpness * 0.125, 12.0);
    vec3 shade = base.rgb * (ambient + key) + key * highlight * mix(vec3(0.05), base.rgb * 0.25, finish.y);
#ifdef GLOW
    shade += glow.rgb * from_srgb(texture(glow_map, glow_at).rgb);
#else
    shade += glow.rgb;
#endif
#endif
#ifdef BLENDED
    result = vec4(to_srgb(shade), base.a);
#else
    result = vec4(to_srgb(shade), 1.0);
#endif
#endif
}

#endif
