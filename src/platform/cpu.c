#include "platform/cpu.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Reads up to two numbers from the start of a file. What is missing, or is a word such as "max", gives 0. */
static void numbers_read(const char *folder, const char *name, double numbers[2]) {
    char path[PATH_MAX], text[64] = "", *rest;
    FILE *file = snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX ? fopen(path, "re") : NULL;
    if (file) {
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        fclose(file);
    }
    numbers[0] = (double)strtoll(text, &rest, 10);
    numbers[1] = (double)strtoll(rest, NULL, 10);
}

/* The cores that one control group allows, rounded up; INT_MAX if it sets no quota. */
static int group_quota(const char *folder, bool is_version_2) {
    double time[2], period[2];
    numbers_read(folder, is_version_2 ? "cpu.max" : "cpu.cfs_quota_us", time);
    period[0] = time[1];
    if (!is_version_2 && time[0] > 0) {
        numbers_read(folder, "cpu.cfs_period_us", period);
    }
    double cores = time[0] > 0 && period[0] > 0 ? (time[0] + period[0] - 1) / period[0] : INT_MAX;
    return cores < INT_MAX ? (int)cores : INT_MAX;
}

/* A group is also held to its parents' quotas. In a container the top folder may be the group itself. */
static int hierarchy_quota(const char *root, const char *group, bool is_version_2) {
    char folder[PATH_MAX];
    int length =
        snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s%s/", root, is_version_2 ? "" : "/cpu", group);
    if (length >= PATH_MAX) {
        return INT_MAX;
    }
    char *below_top = folder + length - strlen(group) - 1;
    int least = INT_MAX;
    for (char *slash; (slash = strrchr(below_top, '/'));) {
        *slash = '\0';
        int cores = group_quota(folder, is_version_2);
        least = cores < least ? cores : least;
    }
    return least;
}

/* Each line is "number:controllers:group", such as "3:cpu,cpuacct:/job". Version 2 lists no controllers. */
static int line_quota(const char *root, char *line) {
    char *controllers = strchr(line, ':');
    char *group = controllers ? strchr(++controllers, ':') : NULL;
    if (!group) {
        return INT_MAX;
    }
    *group++ = '\0';
    group[strcmp(group, "/\n") == 0 ? 0 : strcspn(group, "\n")] = '\0';
    if (!*controllers) {
        return hierarchy_quota(root, group, true);
    }
    for (char *rest, *name = strtok_r(controllers, ",", &rest); name; name = strtok_r(NULL, ",", &rest)) {
        if (strcmp(name, "cpu") == 0) {
            return hierarchy_quota(root, group, false);
        }
    }
    return INT_MAX;
}

int cpu_quota(const char *root) {
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(line, "re");
    int least = INT_MAX;
    if (groups) {
        while (fgets(line, sizeof line, groups)) {
            int cores = line_quota(root, line);
            least = cores < least ? cores : least;
        }
        fclose(groups);
    }
    return least;
}

static int cores_allowed(void) {
#if ANIM_HAVE_SCHED_GETAFFINITY
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return CPU_COUNT(&allowed);
    }
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (int)online : 1;
}

int cpu_count(void) {
    int cores = cores_allowed(), quota = cpu_quota("");
    return quota < cores ? quota : cores;
}

bool cpu_has_avx2(void) {
#if CPU_X86
    return __builtin_cpu_supports("avx2") && !getenv("ANIM_NO_SIMD");
#else
    return CPU_AVX2 && !getenv("ANIM_NO_SIMD");
#endif
}
