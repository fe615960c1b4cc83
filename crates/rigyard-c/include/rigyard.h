// Rigyard's runtime for C and C++. cbindgen writes this file; docs/c.md is its manual.
//
// Results   Each call gives RIGYARD_RESULT_OK or an error. After an error the simulation is unchanged, and
//           rigyard_last_error has a message that names the object and the cause.
// Handles   They are plain values. One that is zeroed, destroyed, despawned or of another simulation is refused.
// Buffers   The caller owns them all. A list is asked for with a buffer, its capacity and a place for the count.
//           The count is written even if the buffer is too small, and a null buffer of capacity 0 asks only for
//           the count. Text is UTF-8; its count leaves out the final NUL, and its capacity includes it.
// Pointers  Each must be null, which is refused unless the call says otherwise, or point to what its type says.
//           None is kept after the call.
// Threads   Any thread may make any call. Calls on one simulation take turns.
// Units     Metres, seconds and radians, with Y up. Matrices are column-major.

#ifndef RIGYARD_H
#define RIGYARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// What became of a call. Later releases may add errors.
typedef enum {
  // It was done.
  RIGYARD_RESULT_OK = 0,
  // A pointer is null or misaligned, text is not UTF-8, or a constant or an index is not one of its kind.
  RIGYARD_RESULT_BAD_ARGUMENT = 1,
  // A handle is zeroed, destroyed, despawned or of another simulation.
  RIGYARD_RESULT_STALE_HANDLE = 2,
  // The buffer cannot hold it all. The count says what it takes.
  RIGYARD_RESULT_BUFFER_TOO_SMALL = 3,
  // A file could not be read or written, or is damaged.
  RIGYARD_RESULT_FILE = 4,
  // There is no object, clip, layer or signal of that name.
  RIGYARD_RESULT_UNKNOWN_NAME = 5,
  // The call is for another kind of object.
  RIGYARD_RESULT_WRONG_KIND = 6,
  // A number is not finite, or is out of its range.
  RIGYARD_RESULT_BAD_NUMBER = 7,
  // A pose does not have one transform for each bone.
  RIGYARD_RESULT_WRONG_LENGTH = 8,
  // The object comes into the world in the next step.
  RIGYARD_RESULT_NOT_YET_SPAWNED = 9,
  // The clip or the pose would move a node away from its colliders.
  RIGYARD_RESULT_PINNED_BONE = 10,
  // The prefab does not fit into the level.
  RIGYARD_RESULT_BAD_PREFAB = 11,
  // The simulation does not keep the history that the call needs.
  RIGYARD_RESULT_NO_HISTORY = 12,
  // It was refused for another reason, which the message gives.
  RIGYARD_RESULT_REFUSED = 13,
  // Rigyard has a fault. That simulation takes no more calls, but can be destroyed.
  RIGYARD_RESULT_INTERNAL = 14,
} RigyardResult;

// What happened between two objects.
typedef enum {
  // A kind that this header has no name for.
  RIGYARD_EVENT_KIND_OTHER = 0,
  // They began to touch.
  RIGYARD_EVENT_KIND_COLLISION_ENTER = 1,
  // They stopped touching.
  RIGYARD_EVENT_KIND_COLLISION_EXIT = 2,
  // `b` entered a trigger of `a`.
  RIGYARD_EVENT_KIND_TRIGGER_ENTER = 3,
  // `b` left the triggers of `a`.
  RIGYARD_EVENT_KIND_TRIGGER_EXIT = 4,
  // A joint of `a` broke. `b` is what it was tied to, or `a` again if that was the world.
  RIGYARD_EVENT_KIND_JOINT_BREAK = 5,
  // A rule of `a` sent a command to `b`.
  RIGYARD_EVENT_KIND_WIRE_FIRED = 6,
  // `b` finished the level at the goal `a`.
  RIGYARD_EVENT_KIND_FINISH = 7,
} RigyardEventKind;

// What a simulation keeps of its past. The run itself is the same bits with any of them.
typedef enum {
  // Nothing. Memory stays flat.
  RIGYARD_HISTORY_OFF = 0,
  // What the game handed in, so that the run can be saved and opened in the editor.
  RIGYARD_HISTORY_INPUTS = 1,
  // That and checkpoints, so that it can also seek back. They take up to about 400 MB.
  RIGYARD_HISTORY_FULL = 2,
} RigyardHistory;

// What is to move a ragdoll.
typedef enum {
  // The clip. One that was simulated blends back.
  RIGYARD_RAGDOLL_MODE_ANIMATED = 0,
  // Drives pull it toward the clip, and its hips are held up.
  RIGYARD_RAGDOLL_MODE_POWERED = 1,
  // Its joints follow the clip, but nothing holds it up.
  RIGYARD_RAGDOLL_MODE_FALLING = 2,
  // Only gravity and contacts.
  RIGYARD_RAGDOLL_MODE_LIMP = 3,
} RigyardRagdollMode;

// Round ones stand along Y.
typedef enum {
  // Of `radius`.
  RIGYARD_SHAPE_KIND_SPHERE = 0,
  // Of the full `size`.
  RIGYARD_SHAPE_KIND_BOX = 1,
  // Of `radius` and `height`, which includes the caps.
  RIGYARD_SHAPE_KIND_CAPSULE = 2,
  // Of `radius` and `height`.
  RIGYARD_SHAPE_KIND_CYLINDER = 3,
  // Of `radius` and `height`, with its tip up.
  RIGYARD_SHAPE_KIND_CONE = 4,
} RigyardShapeKind;

// A part of a tick.
typedef enum {
  // Input, rules, zones, triggers, probes and events.
  RIGYARD_STAGE_LOGIC = 0,
  // Sampling clips, and writing the finished poses.
  RIGYARD_STAGE_CLIPS = 1,
  // Their moves, and finding their way.
  RIGYARD_STAGE_CHARACTERS = 2,
  // Rigid bodies and joints, those of ragdolls included.
  RIGYARD_STAGE_BODIES = 3,
  // Foot placement, and the gaits of walkers.
  RIGYARD_STAGE_FEET = 4,
  // IK limbs, the legs of walkers included.
  RIGYARD_STAGE_LIMBS = 5,
  // Heads and spines that turn to a target.
  RIGYARD_STAGE_LOOK_AT = 6,
  // Their drives, and the poses that they give.
  RIGYARD_STAGE_RAGDOLLS = 7,
  // Spring bones.
  RIGYARD_STAGE_SPRINGS = 8,
  // Cloth, rope and jelly.
  RIGYARD_STAGE_SOFT_BODIES = 9,
} RigyardStage;

// A project or a model, read and ready to simulate.
typedef struct {
  // Opaque.
  uint64_t id;
} RigyardAsset;

// Gives the bytes of one file of a game's own store, or false if there is none. They must last until it is called
// again, or until `rigyard_asset_from_source` returns. `path` starts from the store's root, and has `/` between
// its names. It must not throw or jump.
typedef bool (*RigyardReadAsset)(void *user, const char *path, const uint8_t **bytes, size_t *size);

// A project being simulated.
typedef struct {
  // Opaque.
  uint64_t id;
} RigyardSimulation;

// An object of one simulation. Two are the same object if their bits are equal.
typedef struct {
  // Opaque.
  uint64_t bits[2];
} RigyardObject;

// What a character is told for one tick. A zeroed one stands still.
typedef struct {
  // Along the world's X. With `z`, a length of 1 is full speed.
  float x;
  // Along the world's Z.
  float z;
  // The way that a character whose facing is steered turns toward, about Y. At 0 it faces +Z.
  float facing;
  // Without this it keeps its facing.
  bool has_facing;
  // It jumps, if it is on the floor.
  bool jump;
} RigyardSteering;

// A point or a direction.
typedef struct {
  float x;
  float y;
  float z;
} RigyardVec3;

// A rotation. One that is given need not be of unit length, but cannot be zero.
typedef struct {
  float x;
  float y;
  float z;
  float w;
} RigyardQuat;

// A place and a rotation in the world.
typedef struct {
  RigyardVec3 position;
  RigyardQuat rotation;
} RigyardPose;

// How a clip is played.
typedef struct {
  // The seconds of the cross-fade.
  float fade;
  // Multiplies the clip's own rate, so 1 is usual.
  float speed;
  // It begins this many seconds into the clip.
  float start;
  // It holds the last pose, and does not loop.
  bool once;
} RigyardPlayback;

// A bone against its parent, as glTF has it: in the model's own units.
typedef struct {
  RigyardVec3 translation;
  RigyardQuat rotation;
  RigyardVec3 scale;
} RigyardBonePose;

// An object that can move, at the current tick.
typedef struct {
  // Of its origin. A soft body is given by its centre of mass, and never turns.
  RigyardPose pose;
  // Of its centre of mass.
  RigyardVec3 velocity;
  // In the world's axes.
  RigyardVec3 angular_velocity;
  // How many points it touches others at.
  uint32_t contacts;
  // It has come to rest, and is not being simulated.
  bool asleep;
} RigyardState;

// Something that the last step made happen.
typedef struct {
  // What it was.
  RigyardEventKind kind;
  // The trigger, the joint's object, or a dynamic body or else a character of the collision.
  RigyardObject a;
  // The other object. In an exit, either may just have been despawned.
  RigyardObject b;
} RigyardEvent;

// A point at which two objects touch.
typedef struct {
  // A dynamic body or a character.
  RigyardObject a;
  // The other body, or the object with the collider if that is on no body.
  RigyardObject b;
  // In the world.
  RigyardVec3 point;
  // The way that `a` is pushed.
  RigyardVec3 normal;
  // How far they overlap.
  float depth;
  // In N s. Zero for the contacts of a character's own move.
  float impulse;
} RigyardContact;

// A transform.
typedef struct {
  // One column after another, so the translation is at 12, 13 and 14.
  float m[16];
} RigyardMatrix;

// One bone of a model.
typedef struct {
  // The bone as an object, which has the name of its glTF node.
  RigyardObject object;
  // Where it is when no clip moves it.
  RigyardBonePose rest;
} RigyardBone;

// Room for one surface of a soft body. Any of the lists may be null, and is then passed over.
typedef struct {
  // In the world.
  RigyardVec3 *positions;
  // Left alone if the mesh is shaded flat.
  RigyardVec3 *normals;
  // Two for each vertex. Left alone if the mesh has none.
  float *uvs;
  // How many vertices each of those three has room for.
  size_t vertex_capacity;
  // Three for each triangle. They change when the body tears.
  uint32_t *indices;
  // How many triangles that has room for.
  size_t triangle_capacity;
} RigyardSoftBuffers;

// The size of one surface of a soft body. A tear adds vertices.
typedef struct {
  // How many surfaces the body has: one for each primitive of its mesh.
  size_t surfaces;
  // Of this surface.
  size_t vertices;
  // Of this surface.
  size_t triangles;
  // It is not shaded flat.
  bool has_normals;
  // It is textured.
  bool has_uvs;
} RigyardSoftCounts;

// Which colliders a query sees. A zeroed one, like a null pointer, sees the solid ones of every layer.
typedef struct {
  // The names of layers to pass through.
  const char *const *ignored_layers;
  // How many there are.
  size_t ignored_count;
  // A body or a character to pass through, with the bones that ride on it.
  RigyardObject except;
  // It finds triggers too.
  bool triggers;
} RigyardFilter;

// What a query found.
typedef struct {
  // If it is false, the rest is zeroed.
  bool found;
  // It has the collider.
  RigyardObject object;
  // The body or character that the collider rides on, or else that object itself.
  RigyardObject body;
  // How far the cast went, or how wide the gap is. Zero if they overlap at the start.
  float distance;
  // On the collider's surface.
  RigyardVec3 point;
  // Out of that surface.
  RigyardVec3 normal;
} RigyardHit;

// A convex shape to query with. One whose sizes are not above zero finds nothing.
typedef struct {
  // A `RigyardShapeKind`.
  uint32_t kind;
  float radius;
  float height;
  RigyardVec3 size;
  // Of its centre. A zeroed rotation is none.
  RigyardPose pose;
} RigyardShape;

// A project that one simulation can spawn copies of.
typedef struct {
  // Opaque.
  uint64_t bits[2];
} RigyardPrefab;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Reads a `.ron` project, or a `.gltf`, `.glb` or `.vrm` file with the physics that it has.
RigyardResult rigyard_asset_open(const char *path, RigyardAsset *asset);

// Reads a file that refers to no other. The extension of `name` says what the bytes are.
RigyardResult rigyard_asset_from_bytes(const char *name, const uint8_t *bytes, size_t size, RigyardAsset *asset);

// Reads a file, and all that it refers to, through `read`. That is called only on this thread, and is given `user`,
// which may be null.
RigyardResult rigyard_asset_from_source(RigyardReadAsset read, void *user, const char *path, RigyardAsset *asset);

// Simulations and prefabs that were made of it go on. A zeroed handle does nothing.
RigyardResult rigyard_asset_destroy(RigyardAsset asset);

// Writes the message of this thread's last error, cut to fit and with a NUL at its end. Gives its whole length.
// `buffer` may be null.
size_t rigyard_last_error(char *buffer, size_t capacity);

// The library's version, such as "0.1.1". The text lasts as long as the library.
const char *rigyard_version(void);

// Steers a character or a walker for one tick. In a tick without this it follows its route, or stands.
RigyardResult rigyard_drive(RigyardSimulation simulation, RigyardObject character, RigyardSteering steering);

// Puts the target of a limb or a look-at at a point, until it is moved again or released.
RigyardResult rigyard_aim(RigyardSimulation simulation, RigyardObject limb, RigyardVec3 target);

// The same, with the rotation that a limb which orients its tip is to give it.
RigyardResult rigyard_aim_turned(RigyardSimulation simulation, RigyardObject limb, RigyardPose target);

// Fades the weight of a limb, a look-at, feet or worn cloth over `fade` seconds. At 0 the clip shows alone.
RigyardResult rigyard_set_weight(RigyardSimulation simulation, RigyardObject object, float weight, float fade);

// The same for the spring chains at or under an object.
RigyardResult rigyard_set_spring_weight(RigyardSimulation simulation, RigyardObject object, float weight, float fade);

// Gives a limb or a look-at its own target back, or a kinematic body its route.
RigyardResult rigyard_release(RigyardSimulation simulation, RigyardObject object);

// Cross-fades to a clip. `model` may be an object above one, such as its character. With a null `playback` it
// loops, after a fade of 0.2 s.
RigyardResult rigyard_play_clip(RigyardSimulation simulation,
                                RigyardObject model,
                                const char *clip,
                                const RigyardPlayback *playback);

// Fades back to the animator's own clip, or to rest.
RigyardResult rigyard_stop_clip(RigyardSimulation simulation, RigyardObject model, float fade);

// Hands in the game's own pose, with a transform for each of `rigyard_bones`. Limbs still bend the result.
RigyardResult rigyard_set_pose(RigyardSimulation simulation,
                               RigyardObject model,
                               const RigyardBonePose *bones,
                               size_t count);

// Changes what moves a ragdoll, or for a bone its body and all that hang from it. `mode` is a `RigyardRagdollMode`.
// A `strength` of 1 is as it was tuned, a `weight` of 1 shows all of its pose, and `fade` is in seconds.
RigyardResult rigyard_set_ragdoll(RigyardSimulation simulation,
                                  RigyardObject object,
                                  uint32_t mode,
                                  float strength,
                                  float weight,
                                  float fade);

// Moves a kinematic body to a pose over the next tick, pushing and carrying what it meets.
RigyardResult rigyard_move_to(RigyardSimulation simulation, RigyardObject body, RigyardPose pose);

// Gives a dynamic body, a character or a soft body an impulse, in N s.
RigyardResult rigyard_push(RigyardSimulation simulation, RigyardObject object, RigyardVec3 impulse);

// The same at a point of the world, so that a dynamic body spins too.
RigyardResult rigyard_push_at(RigyardSimulation simulation,
                              RigyardObject object,
                              RigyardVec3 impulse,
                              RigyardVec3 point);

// Puts a body, a character or a soft body at a place, without crossing the space between.
RigyardResult rigyard_teleport(RigyardSimulation simulation, RigyardObject object, RigyardVec3 position);

// The same for a body or a character, with a new rotation.
RigyardResult rigyard_teleport_turned(RigyardSimulation simulation, RigyardObject object, RigyardPose pose);

// Takes a body, a character or a soft body out of the world where it stands, or puts it back.
RigyardResult rigyard_set_enabled(RigyardSimulation simulation, RigyardObject object, bool enabled);

// Moves a body, a character or a soft body to a layer.
RigyardResult rigyard_set_layer(RigyardSimulation simulation, RigyardObject object, const char *layer);

// Sets or clears a flag of the level's rules, as a rule would.
RigyardResult rigyard_set_flag(RigyardSimulation simulation, const char *name, bool is_set);

// Lists everything that can move: bodies, characters and soft bodies.
RigyardResult rigyard_objects(RigyardSimulation simulation, RigyardObject *buffer, size_t capacity, size_t *count);

// The state of one of those.
RigyardResult rigyard_state(RigyardSimulation simulation, RigyardObject object, RigyardState *state);

// How an object is doing, as the words that a project's checks use, with a space between: "awake grounded".
RigyardResult rigyard_statuses(RigyardSimulation simulation,
                               RigyardObject object,
                               char *buffer,
                               size_t capacity,
                               size_t *length);

// One of the numbers that the editor plots, by its CSV column, such as "tip_error". NaN while it has no value.
RigyardResult rigyard_signal(RigyardSimulation simulation, RigyardObject object, const char *key, float *value);

// Lists the events of the last step.
RigyardResult rigyard_tick_events(RigyardSimulation simulation, RigyardEvent *buffer, size_t capacity, size_t *count);

// Lists every point at which a dynamic body or a character touches something.
RigyardResult rigyard_contacts(RigyardSimulation simulation, RigyardContact *buffer, size_t capacity, size_t *count);

// The names of the flags that are set, each with a newline after it.
RigyardResult rigyard_flags(RigyardSimulation simulation, char *buffer, size_t capacity, size_t *length);

// From any object's own space to the world. Here and below, `alpha` says when to look: 0 is the start of the last
// step, and 1 is now.
RigyardResult rigyard_transform(RigyardSimulation simulation, RigyardObject object, float alpha, RigyardMatrix *matrix);

// Lists the bones of a model, or of the first model under an object, in the order that poses have them.
RigyardResult rigyard_bones(RigyardSimulation simulation,
                            RigyardObject model,
                            RigyardBone *buffer,
                            size_t capacity,
                            size_t *count);

// Lists each of those bones against its parent, after clips, gait, limbs, ragdolls and springs.
RigyardResult rigyard_bone_poses(RigyardSimulation simulation,
                                 RigyardObject model,
                                 float alpha,
                                 RigyardBonePose *buffer,
                                 size_t capacity,
                                 size_t *count);

// Lists the matrices that take a skinned mesh's vertices to the world, in the order of its glTF skin's joints.
RigyardResult rigyard_skin_matrices(RigyardSimulation simulation,
                                    RigyardObject mesh,
                                    float alpha,
                                    RigyardMatrix *buffer,
                                    size_t capacity,
                                    size_t *count);

// Lists the weights of a mesh's morph targets.
RigyardResult rigyard_morph_weights(RigyardSimulation simulation,
                                    RigyardObject mesh,
                                    float *buffer,
                                    size_t capacity,
                                    size_t *count);

// Writes one surface of a soft body as it is drawn. With null `buffers`, it gives only the counts.
RigyardResult rigyard_soft_surface(RigyardSimulation simulation,
                                   RigyardObject body,
                                   float alpha,
                                   size_t surface,
                                   const RigyardSoftBuffers *buffers,
                                   RigyardSoftCounts *counts);

// The first surface on the line from `from` to `to`.
RigyardResult rigyard_cast_ray(RigyardSimulation simulation,
                               RigyardVec3 from,
                               RigyardVec3 to,
                               const RigyardFilter *filter,
                               RigyardHit *hit);

// The first surface that a shape meets as its centre moves to `to`.
RigyardResult rigyard_sweep(RigyardSimulation simulation,
                            RigyardShape shape,
                            RigyardVec3 to,
                            const RigyardFilter *filter,
                            RigyardHit *hit);

// The nearest surface to a shape, within `range`.
RigyardResult rigyard_closest(RigyardSimulation simulation,
                              RigyardShape shape,
                              float range,
                              const RigyardFilter *filter,
                              RigyardHit *hit);

// Lists the objects with a collider that a shape overlaps.
RigyardResult rigyard_overlap(RigyardSimulation simulation,
                              RigyardShape shape,
                              const RigyardFilter *filter,
                              RigyardObject *buffer,
                              size_t capacity,
                              size_t *count);

// Starts a level at tick 0. `history` is a `RigyardHistory`.
RigyardResult rigyard_simulation_create(RigyardAsset level, uint32_t history, RigyardSimulation *simulation);

// All its handles go stale. A zeroed handle does nothing.
RigyardResult rigyard_simulation_destroy(RigyardSimulation simulation);

// Simulates one tick, with the input that has been given since the last.
RigyardResult rigyard_step(RigyardSimulation simulation);

// Goes to a tick. Going back needs `RIGYARD_HISTORY_FULL`.
RigyardResult rigyard_seek(RigyardSimulation simulation, uint32_t tick);

// How many ticks have been simulated to get here.
RigyardResult rigyard_tick(RigyardSimulation simulation, uint32_t *tick);

// How many ticks make a second.
RigyardResult rigyard_tick_rate(RigyardSimulation simulation, uint32_t *rate);

// A hash of the current state, which `rigyard run --json` prints in hexadecimal.
RigyardResult rigyard_state_hash(RigyardSimulation simulation, uint64_t *hash);

// Saves the level, its prefabs and all the input so far as a project, which replays to the same hash.
RigyardResult rigyard_save_recording(RigyardSimulation simulation, const char *path);

// The text of that project, for a game with no disk.
RigyardResult rigyard_recording_text(RigyardSimulation simulation, char *buffer, size_t capacity, size_t *length);

// The first object of this name in the level. It searches, so keep the handle.
RigyardResult rigyard_find(RigyardSimulation simulation, const char *name, RigyardObject *object);

// The same under an object, such as a spawned copy.
RigyardResult rigyard_find_under(RigyardSimulation simulation,
                                 RigyardObject parent,
                                 const char *name,
                                 RigyardObject *object);

// An object's name.
RigyardResult rigyard_name(RigyardSimulation simulation,
                           RigyardObject object,
                           char *buffer,
                           size_t capacity,
                           size_t *length);

// Makes a project ready to be spawned. This cooks its shapes, so do it while loading.
RigyardResult rigyard_add_prefab(RigyardSimulation simulation, RigyardAsset asset, RigyardPrefab *prefab);

// Adds a copy in the next step. `copy` is its root, and it takes input at once.
RigyardResult rigyard_spawn(RigyardSimulation simulation, RigyardPrefab prefab, RigyardPose pose, RigyardObject *copy);

// Removes a copy in the next step, by the handle that `rigyard_spawn` gave.
RigyardResult rigyard_despawn(RigyardSimulation simulation, RigyardObject copy);

// Has each step time its stages, which changes no result.
RigyardResult rigyard_time_stages(RigyardSimulation simulation, bool on);

// How long a `RigyardStage` took in the last step. Zero unless stages are timed.
RigyardResult rigyard_stage_time(RigyardSimulation simulation, uint32_t stage, double *seconds);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* RIGYARD_H */
