mission:
  key: plan
  title: Plan
  description: From a request to a reviewed PlanSpec
  steps:
    - id: specify
      name: Specify
      description: Say what must be true
      order: 1
    - id: research
      name: Research
      description: Find what the project already has
      order: 2
      depends_on: [specify]
    - id: plan
      name: Plan
      description: Say how each requirement is met
      order: 3
      depends_on: [research]
    - id: review
      name: Review
      description: Approve the work, or send it back
      order: 4
      depends_on: [plan]
  runtime:
    loop_type: sequential
    step_transition: manual
    prompt_template_dir: command-templates
    terminal_step: review
