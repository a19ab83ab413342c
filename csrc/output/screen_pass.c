/* Finds a screen pass by its number. */
#include "output/screen_rows.h"

void PR_KERNEL(screen_pass)(int index, const PrScreenPass *pass, int y) {
#define ENTRY(name) PR_KERNEL(name),
    static void (*const passes[])(const PrScreenPass *, int) = {PR_SCREEN_PASSES(ENTRY) NULL};
    passes[index](pass, y);
}
