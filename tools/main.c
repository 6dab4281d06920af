#include <string.h>

#include "commands.h"
#include "messages.h"
#include "os/program.h"
#include "settings.h"
#include "write/output.h"

static void print_help(void)
{
    puts(
        "Finds local maxima in images and volumes, from TIFF, Zarr, HDF5, MRC and other files.\n"
        "\n"
        "Usage:\n"
        "  voxpeak find FILE... [OPTION...]  list the peaks of files, stores or folders of planes\n"
        "  voxpeak info FILE                 show its shape, type, channels, frames and spacing\n"
        "  voxpeak info                      show the back ends\n"
        "  voxpeak demo [DIR]                find simulated spots, and score the result\n"
        "  voxpeak --help | --version\n"
        "\n"
        "Options of find, with their defaults in brackets:");
    options_explain(find_options, stdout);
    puts(
        "\n"
        "R, B, S and a spacing are one number, or z,y,x (y,x for images and with --slices).\n"
        "S and D count voxels, unless they have a unit: 0.4um, 150nm, 250A.\n"
        "The list has the columns [frame,][z,]y,x,value in voxels, counted from 0, and then\n"
        "[z_um,]y_um,x_um if the spacing is known, and world_x,world_y[,world_z] if the file\n"
        "places its voxels in space. info takes the options from --axes to --dataset too.\n"
        "Several inputs or channels give one list, with the columns file and channel. In the name\n"
        "of an output, mask or map, {name}, {folder} and {channel} stand for those of each.\n"
        "Exit status: 0 done, 1 failed, 2 wrong usage. man voxpeak has more.\n"
        "\n"
        "Examples:\n"
        "  voxpeak find beads.tif --radius 3,8,8 --threshold 60 -o beads.csv\n"
        "  voxpeak find spots.tif --dog 2,1.5,1.5 --snr 5 --refine parabola --preview spots.png\n"
        "  voxpeak find spots.tif --dog 2,1.5,1.5 --sweep\n"
        "  voxpeak find cells.ome.tif --channel 1 --log 150nm --snr 6 --mask nuclei.tif\n"
        "  voxpeak find *.tif --channel 0,2 --dog 1.5 --snr 5 -o 'out/{name}.csv'\n"
        "  voxpeak find scores.mrc --snr 4 --min-distance 110A -o picks.star");
}

static bool asks_for_help(int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
            return true;
    return false;
}

static outcome run(int argc, char **argv)
{
    static const struct {
        const char *name;
        outcome (*run)(int argc, char **argv);
    } commands[] = {{"find", command_find}, {"info", command_info}, {"demo", command_demo}};

    if (argc < 2)
        return MISUSE(NULL, "give a command: find, info or demo (see voxpeak --help)");
    if (strcmp(argv[1], "help") == 0 || asks_for_help(argc, argv)) {
        print_help();
        return DONE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("voxpeak %s\n", vxp_version());
        return DONE;
    }
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);
    return MISUSE(NULL, "\"%s\" is not a command: use find, info or demo (see voxpeak --help)",
                  argv[1]);
}

int main(int argc, char **argv)
{
    os_start_program(&argc, &argv);
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    messages_start(NULL);
    const outcome result = run(argc, argv);
    return (int)(result == DONE ? flush_stream(stdout, "standard output") : result);
}
