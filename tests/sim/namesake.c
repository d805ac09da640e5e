/* namesake.c - A static function does not excuse another file's call of the same name. */
static __attribute__((used)) void pause(void)
{
}
