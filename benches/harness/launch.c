/* launch OUTPUT LIMIT_MICROSECONDS PROGRAM [ARG...]
 *
 * Runs a program with its stdout in OUTPUT, and prints: status, wall seconds, CPU seconds, peak KiB.
 * A child's peak memory starts at its parent's, so the parent has to be smaller than Python. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#define RSS_UNITS_PER_KIB 1024
#else
#define RSS_UNITS_PER_KIB 1
#endif

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static double seconds(struct timeval time) { return time.tv_sec + time.tv_usec / 1e6; }

int main(int count, char **words) {
    if (count < 4) return 2;
    int output = open(words[1], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    if (output < 0) return perror(words[1]), 1;
    long limit = atol(words[2]);
    double start = now();
    pid_t child = fork();
    if (child < 0) return perror("fork"), 1;
    if (child == 0) {
        struct itimerval timer = {.it_value = {limit / 1000000, limit % 1000000}};
        setitimer(ITIMER_REAL, &timer, NULL);
        dup2(output, STDOUT_FILENO);
        execv(words[3], words + 3);
        perror(words[3]);
        _exit(127);
    }
    int status;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) < 0) return perror("wait4"), 1;
    double wall = now() - start;
    printf("%d %.9f %.6f %ld\n", WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), wall,
           seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss / RSS_UNITS_PER_KIB);
    return 0;
}
