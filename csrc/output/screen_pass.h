/* Screen passes: kernels that run once the tiles are done, so they can read any pixel of a whole attachment. */
#ifndef PR_SCREEN_PASS_H
#define PR_SCREEN_PASS_H

/* Every attachment here has four bytes a pixel, and rows with no gaps between them. Threads run a pass on different
 * rows at once, so it may read its target only in the rows that it writes. */
typedef struct {
    int width, height;
    void *target;
    const void *inputs[4];
    float parameters[8];
    const float *srgb_to_linear; /* for each of the 256 levels */
} PrScreenPass;

/* X(name) for each pass. Its file, in this folder, says what its inputs and parameters are. */
#define PR_SCREEN_PASSES(X) X(find_outline) X(draw_outline) X(eye_dome)

/* screen_pass   runs one of PR_SCREEN_PASSES, by its place there, on one row */
#define PR_SCREEN_KERNELS(X) X(void, screen_pass, (int index, const PrScreenPass *pass, int y))

#endif
