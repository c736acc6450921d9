mission:
  key: plan
  title: Plan
  name: Plan
  version: "1.0.0"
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
# spec-kitty's loader takes the steps only in this second shape.
steps:
  - { id: specify, title: Specify, prompt_template: specify.md }
  - { id: research, title: Research, depends_on: [specify], prompt_template: research.md }
  - { id: plan, title: Plan, depends_on: [research], prompt_template: plan.md }
  - { id: review, title: Review, depends_on: [plan], prompt_template: review.md }
