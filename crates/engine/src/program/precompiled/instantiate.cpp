// A GCC plugin that gives `#pragma judge instantiate`, which does what Clang's
// -fpch-instantiate-templates does. GCC leaves the templates that a header itself uses to every
// source that loads it, and for a short source that is half of the compile.
//
// It declares the three functions itself, since GCC's plugin headers are seldom installed. They are
// internal, so it is limited to the versions in which it was seen to leave the object code as it is.
#if defined(__clang__) || __GNUC__ < 12 || __GNUC__ > 15
#error "not a known version of GCC"
#endif

struct cpp_reader;
void instantiate_pending_templates(int retries);
void c_register_pragma(const char *space, const char *name, void (*handler)(cpp_reader *));
extern "C" void register_callback(const char *plugin, int event, void (*callback)(void *, void *), void *data);

int plugin_is_GPL_compatible;

static void instantiate(cpp_reader *) { instantiate_pending_templates(0); }

static void add_pragma(void *, void *) { c_register_pragma("judge", "instantiate", instantiate); }

extern "C" int plugin_init(void *, void *) {
    const int PLUGIN_PRAGMAS = 15;
    register_callback("instantiate", PLUGIN_PRAGMAS, add_pragma, nullptr);
    return 0;
}
