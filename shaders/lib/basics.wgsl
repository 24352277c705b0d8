// Everything for a lit, shadowed, foggy scene. You supply hsScene (see march) and hsPixel (see antialias).
#include <halfshade/antialias>
#include <halfshade/camera>
#include <halfshade/color>
#include <halfshade/fog>
#include <halfshade/light>
#include <halfshade/march>
#include <halfshade/shadow>
#include <halfshade/shapes>
#include <halfshade/sky>
#include <halfshade/surface>
