/* Pictures in the kitty graphics protocol. */
#ifndef ANIM_CLI_KITTY_H
#define ANIM_CLI_KITTY_H

#include <stdint.h>
#include <stdio.h>

/* A terminal that has the protocol answers the query with ESC _ and then the reply. */
#define KITTY_QUERY "\033_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\033\\"
#define KITTY_REPLY "Gi=31;OK"
#define KITTY_IMAGE "i=7041"
#define KITTY_DELETE "\033_Ga=d,d=I," KITTY_IMAGE ",q=2\033\\"

/* Shows the picture at the cursor, in place of the one before. */
void kitty_write(FILE *out, const uint8_t *rgba, int width, int height);

#endif
