#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(void)
{
    const char *path = "/tmp/portwright-files-test", *moved = "/tmp/portwright-files-test.moved";
    char buffer[16] = "", *line = NULL;
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    printf("%zd", write(descriptor, "12 ab 3.5\nsecond\nlast", 21));
    printf(" %zd", read(descriptor, buffer, 1));
    printf(" %d %d", errno, close(descriptor));
    printf(" %d %d", close(descriptor), open(path, O_WRONLY | O_CREAT | O_EXCL, 0600));
    printf(" %d\n", rename(path, moved));
    printf("%d", open(path, O_RDONLY));
    descriptor = open(moved, O_RDONLY);
    printf(" %ld", (long)lseek(descriptor, -4, SEEK_END));
    printf(" %zd %s\n", read(descriptor, buffer, 15), buffer);
    lseek(descriptor, 0, SEEK_SET);

    FILE *file = fdopen(descriptor, "r");
    int number;
    double real;
    fpos_t place;
    size_t capacity = 0;
    printf("%d", fscanf(file, "%d %s %lf ", &number, buffer, &real));
    printf(" %d %s %g %c %d\n", number, buffer, real, ungetc(fgetc(file), file), fileno(file) == descriptor);
    fgetpos(file, &place);
    for (ssize_t length; (length = getline(&line, &capacity, file)) > 0;) printf("%zd %s|", length, line);
    fsetpos(file, &place);
    printf("%d", fscanf(file, "%d", &number));
    printf(" %c\n", fgetc(file));
    printf("%d %d\n", !fopen("/no/such/folder/file", "r"), !fopen("/nonexistent/file", "w"));
    free(line);
    fclose(file);
    return remove(moved);
}
