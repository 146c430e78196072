"""Study templates, robot models and generated pools, installed as `sirl_resources`."""
