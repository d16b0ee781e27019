"""The machinery: it runs the library's models at speed, keeps records, and judges claims."""
